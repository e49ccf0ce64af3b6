-- One row per track, numbered by descending popularity, with all the columns that serving reads.
-- song_no is the track_no of the song's most popular track.
-- Requests fetch scattered rows, so most columns are uncompressed. Run-length encoding is slowest.
create or replace table serving.tracks (
    track_no integer using compression uncompressed,
    track_id integer,
    song_no integer using compression uncompressed,
    artist_no integer using compression uncompressed,
    artist_nos integer[] using compression uncompressed,
    playlist_count integer using compression uncompressed,
    uri varchar,
    isrc varchar,
    mbid varchar,
    title varchar,
    artist varchar,
    album varchar,
    duration_ms integer using compression bitpacking,
    song_key varchar using compression uncompressed,
    work_key bigint using compression uncompressed,
    base_key bigint using compression uncompressed,
    is_clean boolean,
    year smallint using compression uncompressed,
    genres varchar,
    main_genres varchar
);

insert into serving.tracks
with _numbered as materialized (
    select
        tracks.track_id,
        tracks.song_key,
        tracks.year,
        coalesce(track_counts.playlist_count, 0) as playlist_count,
        -- Ties are broken by hash: load order would leak which tracks share a playlist.
        (row_number() over (
            order by
                coalesce(track_counts.playlist_count, 0) desc,
                hash(coalesce(tracks.uri, tracks.song_key)) asc,
                tracks.track_id asc
        ) - 1)::integer as track_no
    from main.tracks
    left join track_counts using (track_id)
    where tracks.merged_into is null and not tracks.is_retired
),

_reissued_songs as (
    select
        song_key,
        min(track_no) as song_no,
        min(year) as year
    from _numbered
    where song_key is not null
    group by song_key
    having count(*) > 1
),

_artist_nos as materialized (
    select
        unnest(artist_ids) as artist_id,
        artist_no
    from serving.artists
),

_guests as (
    select
        credits.track_id,
        list_sort(list(_artist_nos.artist_no)) as artist_nos
    from stored.track_credits as credits
    inner join _artist_nos using (artist_id)
    anti join main.tracks using (track_id, artist_id)
    group by credits.track_id
),

_mbids as (
    select
        track_id,
        min(identifier) as mbid
    from stored.track_identifiers
    where kind = 'musicbrainz'
    group by track_id
)

select
    _numbered.track_no,
    tracks.track_id,
    coalesce(_reissued_songs.song_no, _numbered.track_no) as song_no,
    _artist_nos.artist_no,
    list_prepend(_artist_nos.artist_no, _guests.artist_nos) as artist_nos,
    _numbered.playlist_count,
    tracks.uri,
    tracks.isrc,
    _mbids.mbid,
    tracks.title,
    artists.name as artist,
    albums.name as album,
    tracks.duration_ms,
    tracks.song_key,
    -- An untitled track is keyed by URI if it is in a playlist. A null key is never recommended.
    if(
        tracks.song_key is null,
        internal.hash_key(if(_numbered.playlist_count > 0, tracks.uri, null)),
        internal.hash_key(internal.compact_words(
            if(
                regexp_matches(tracks.title, '[-–—:(\[]'),
                internal.work_key(tracks.title),
                split_part(tracks.song_key, '|', 2)
            )
        ))
    ) as work_key,
    if(
        tracks.song_key is not null and regexp_matches(tracks.title, '[-–—/(\[]'),
        internal.hash_key(internal.base_title(tracks.title)),
        work_key
    ) as base_key,
    -- Not explicit, or instrumental. The flag is per recording: another may be the clean edit.
    coalesce(not tracks.explicit, tracks.track_id in (select track_id from instrumental_tracks))
        as is_clean,
    coalesce(_reissued_songs.year, tracks.year) as year,
    internal.format_genres(track_genres.genres) as genres,
    internal.format_genres(track_genres.main_genres) as main_genres
from main.tracks
inner join _numbered on tracks.track_id = _numbered.track_id
left join _reissued_songs on tracks.song_key = _reissued_songs.song_key
left join main.artists on tracks.artist_id = artists.artist_id
left join main.albums on tracks.album_id = albums.album_id
left join _artist_nos on tracks.artist_id = _artist_nos.artist_id
left join _guests on tracks.track_id = _guests.track_id
left join _mbids on tracks.track_id = _mbids.track_id
left join track_genres on tracks.track_id = track_genres.track_id
order by _numbered.track_no;

create index tracks_by_no on serving.tracks (track_no);
