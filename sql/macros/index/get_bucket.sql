-- The leading 16 bits, so that bucket order preserves key order.
create or replace macro internal.get_bucket(key) as (key >> 47)::integer;
comment on macro internal.get_bucket is 'The hash table bucket of `key`.';
