-- Creates merged_facts, a row per described track. Genres add up. For the rest, the latest file
-- that has a value wins, and a service only fills gaps. An explicit mark given without a Spotify id
-- may be another recording's: it yields to one given with the id, and otherwise "explicit" wins.
create temporary view ranked_facts as
with from_services as (
    select
        external_ids.track_no,
        service_facts.* exclude (lookup, identifier, uri, isrcs),
        service_facts.isrcs[1] as isrc,
        internal.stable_hash(identifier || service_facts.lookup) >> 32 as position
    from stored.service_facts
    inner join external_ids on hash(service_facts.identifier) = external_ids.identifier_hash
),

facts as (
    select * exclude (mention_id, guests, guest_uris, mbid) from track_facts
    union all by name
    select * from from_services
)

select
    columns(facts.* exclude (source_id, position)),
    (if(sources.describes_only, -1, 1) * sources.load_order)::bigint * 4294967296 - facts.position
        as recency
from facts
inner join sources using (source_id);

create temporary table merged_facts as
with genre_lists as (
    select
        track_no,
        list_sort(list_distinct(flatten(list(genres)))) as genres
    from ranked_facts
    where len(genres) > 0
    group by track_no
),

latest as (
    select
        track_no,
        coalesce(arg_max(explicit, recency) filter (where not by_name), bool_or(explicit))
            as explicit,
        arg_max(
            columns(
                * exclude (
                    recency, track_no, genres, explicit, by_name, artist_popularity, artist_genres
                )
            ),
            recency
        )
    from ranked_facts
    where
        explicit is not null or isrc is not null or genres is not null or coalesce(
            year, popularity, duration_ms, acousticness, danceability, energy, instrumentalness,
            key, liveness, loudness, mode, speechiness, tempo, time_signature, valence
        ) is not null
    group by track_no
)

select * from latest left join genre_lists using (track_no);  -- noqa: AM04

create temporary table artist_facts as
select
    track_entities.artist_no,
    arg_max(ranked_facts.artist_popularity, ranked_facts.recency) as popularity,
    arg_max(ranked_facts.artist_genres, ranked_facts.recency) filter (
        where len(ranked_facts.artist_genres) > 0
    ) as genres
from ranked_facts
inner join track_entities using (track_no)
where ranked_facts.artist_popularity is not null or ranked_facts.artist_genres is not null
group by track_entities.artist_no;
