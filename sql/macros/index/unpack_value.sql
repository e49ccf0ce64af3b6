create or replace macro internal.unpack_value(packed) as packed >> 27;
comment on macro internal.unpack_value is 'The `sort_value` argument of pack.';
