create or replace macro internal.stable_hash(words) as (md5_number_lower(words) >> 2)::bigint;
comment on macro internal.stable_hash is
'A 62-bit hash that, unlike hash(), is the same in every version of DuckDB.';
