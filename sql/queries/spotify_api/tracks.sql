-- The fields of Spotify's track and artist objects, for each of $track_nos.
with _track_nos as (select unnest(from_json($track_nos::varchar, '["integer"]')) as track_no),

_indexed as materialized (
    select
        track_no,
        track_id,
        artist_nos,
        title,
        isrc,
        year,
        main_genres
    from serving.tracks
    where track_no in (select _track_nos.track_no from _track_nos)
),

_levels as (
    select
        track_no,
        popularity,
        artist_popularity
    from serving.scaled_audio
    where track_no in (select _track_nos.track_no from _track_nos)
)

select
    _indexed.track_no,
    coalesce(_indexed.title, tracks.uri) as title,
    list_filter(_indexed.artist_nos, lambda artist_no: artist_no is not null) as artist_nos,
    albums.name as album,
    nullif(regexp_extract(albums.uri, '^spotify:album:(\w+)$', 1), '') as album_id,
    _indexed.year,
    nullif(tracks.duration_ms, 0) as duration_ms,
    tracks.explicit,
    _indexed.isrc,
    round(100 * _levels.popularity)::integer as popularity,
    round(100 * _levels.artist_popularity)::integer as artist_popularity,
    coalesce(string_split(trim(_indexed.main_genres), ' , '), []) as artist_genres
from _indexed
inner join _levels on _indexed.track_no = _levels.track_no
inner join main.tracks on _indexed.track_id = tracks.track_id
left join main.albums on tracks.album_id = albums.album_id;
