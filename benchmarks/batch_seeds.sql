-- The input of recommend_each: a row for each of $uris that the catalog has.
create temporary table batch_seeds as
with seeds as (
    select
        unnest($request_ids::integer[]) as request_id,
        unnest($uris::varchar[]) as uri
)

select
    seeds.request_id,
    track_identifiers.track_id
from seeds
inner join track_identifiers on seeds.uri = track_identifiers.identifier
where track_identifiers.kind = 'spotify'
