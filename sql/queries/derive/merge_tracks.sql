-- Merges a group without a URI into another that shares a trusted identifier, or has the URI that
-- a service gives it. Creates merged_groups (group_no, track_no).
-- Groups with a URI from a file have the lowest group_no, and are never merged with one another.
create temporary table merged_groups as
with recursive holders as (
    select
        group_no,
        identifier_hash
    from trusted_identifiers
    union all
    select
        group_no,
        hash(uri) as identifier_hash
    from service_uris
    union all
    select
        row_no as group_no,
        uri as identifier_hash
    from track_spellings
    where uri in (select hash(service_uris.uri) from service_uris)
),

first_holders as materialized (
    select
        group_no,
        min(group_no) over (partition by identifier_hash) as first_no
    from holders
    qualify group_no != first_no and group_no >= first_row_without_uri()
),

edges as materialized (
    select
        group_no,
        first_no as other_no
    from first_holders
    union
    select
        first_no as group_no,
        group_no as other_no
    from first_holders
    where first_no >= first_row_without_uri()
),

reachable as (
    select * from edges
    union
    select
        reachable.group_no,
        edges.other_no
    from reachable
    inner join edges on reachable.other_no = edges.group_no
)

select
    group_no,
    min(other_no) as track_no
from reachable
group by group_no
having min(other_no) < group_no;
