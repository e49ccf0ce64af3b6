-- One row per character outside ASCII, so that plain DuckDB can transliterate a name.
create or replace table serving.transliterations as
select
    code_point::integer as code_point,
    regexp_replace(lower(latin), '[^a-z0-9]', '', 'g') as latin
from transliterated_characters
order by code_point;
