-- The cached responses to $lookups for the catalog's recordings, except those already stored.
with responses as (
    select
        'recordings' as lookup,
        columns(* exclude (mbid, asked_at)),
        mbid as identifier
    from recordings
    where coalesce(year, duration_ms) is not null or coalesce(isrcs, genres, artist_genres) != []
    union all by name
    select
        'spotify_ids' as lookup,
        mbid as identifier,
        'spotify:track:' || spotify_id as uri
    from spotify_ids
    where spotify_id is not null
)

select
    lookup,
    identifier,
    uri,
    year,
    duration_ms,
    isrcs,
    genres,
    artist_genres
from responses
semi join catalog.stored.track_identifiers using (identifier)
where list_contains($lookups, lookup)
except
select
    lookup,
    identifier,
    uri,
    year,
    duration_ms,
    isrcs,
    genres,
    artist_genres
from catalog.stored.service_facts;
