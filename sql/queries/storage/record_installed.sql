create or replace table internal.installed as
select
    name,
    comment,
    $hash as hash
from internal.list_main_objects()
where list_contains($names, name) and comment is not null;
