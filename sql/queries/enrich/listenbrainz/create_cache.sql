-- The response cache, a file beside the catalog: one row per recording requested from ListenBrainz.
-- The values are null for an unknown recording.
create table if not exists recordings (
    mbid varchar not null,
    asked_at timestamptz not null,
    year integer,
    duration_ms integer,
    isrcs varchar[],
    genres varchar[],
    artist_genres varchar[]
);

create table if not exists spotify_ids (
    mbid varchar not null,
    asked_at timestamptz not null,
    spotify_id varchar
);

delete from recordings
where epoch(asked_at) < $expired_before;
delete from spotify_ids
where epoch(asked_at) < $expired_before;
