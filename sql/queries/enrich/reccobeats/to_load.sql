-- The cached responses to $lookups for the catalog's tracks, except those already stored.
with responses as (
    select  -- noqa: AM07
        'answers' as lookup,
        'spotify:track:' || spotify_id as identifier,
        null as uri,
        columns(* exclude (spotify_id, asked_at, href))
    from answers
    union all
    select
        'isrc_answers' as lookup,
        isrc as identifier,
        'spotify:track:' || right(href, 22) as uri,
        columns(* exclude (isrc, asked_at, href))
    from isrc_answers
)

select responses.*  -- noqa: AM07
from responses
semi join catalog.stored.track_identifiers using (identifier)
where
    list_contains($lookups, lookup)
    and coalesce(
        acousticness, danceability, energy, instrumentalness, key, liveness,
        loudness, mode, speechiness, tempo, valence
    ) is not null
except
select columns(* exclude (source_id, duration_ms, isrcs, year, genres, artist_genres))
from catalog.stored.service_facts;
