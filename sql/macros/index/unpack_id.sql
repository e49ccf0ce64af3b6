create or replace macro internal.unpack_id(packed) as (
    134217727 - (packed & 134217727)
)::integer;
comment on macro internal.unpack_id is 'The `id` argument of pack.';
