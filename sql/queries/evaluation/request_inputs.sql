-- One row per request, with the recommender's full input. Seeds include their names, as in a real
-- playlist, since a seed may be absent from the training set.
with seeds as (
    select
        request_id,
        unnest(seed_ids) as track_id,
        generate_subscripts(seed_ids, 1) as position
    from requests
),

named as (
    select
        seeds.request_id,
        list([tracks.track_id::varchar, tracks.title, artists.name] order by seeds.position)
            as seeds
    from seeds
    inner join source.tracks on seeds.track_id = tracks.track_id
    left join source.artists on tracks.artist_id = artists.artist_id
    group by seeds.request_id
)

select
    requests.request_id,
    requests.task,
    requests.list_length,
    requests.title,
    coalesce(named.seeds, []) as seeds
from requests
left join named on requests.request_id = named.request_id
order by requests.request_id;
