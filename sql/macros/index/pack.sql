-- Packs `sort_value` and `id` into one integer, which max(..., n) ranks far faster than a struct.
-- Ties go to the lower id. Requires id < 2^27 (134 million) and sort_value < 2^36.
create or replace macro internal.pack(sort_value, id) as (sort_value::bigint << 27)
+ 134217727
- id;
comment on macro internal.pack is '`sort_value` and `id` as one sortable integer.';
