-- Unlike hash(), MD5 is stable across DuckDB versions, and reproducible in Python.
create or replace macro internal.hash_key(text) as (md5_number(text) >> 65)::bigint;
comment on macro internal.hash_key is 'A 63-bit hash of `text`, used as a lookup key.';
