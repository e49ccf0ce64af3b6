-- A hash table from each normalized spelling to the songs, artists, albums and playlist titles that
-- have it. `number` is a song_no, an artist_no or an album_id. `share` is the fraction of playlists
-- that hold the entity, and `recent_share` the same with each playlist discounted by its age.
-- `letter_count` is that of the folded name, so it tells "The Who" from "who".
create or replace table serving.names as
with _dated as (
    select
        playlist_id,
        -- A half-life of 500 days.
        pow(0.5, date_diff('day', modified_at, max(modified_at) over ()) / 500) as recency
    from main.playlists
    semi join numbered_playlists using (playlist_id)
    where modified_at <= now()
),

-- The constants keep every name of a small catalog from looking famous.
_totals as (
    select
        (select count(*) + 2000 from numbered_playlists) as playlist_count,
        (select coalesce(sum(recency), 0) + 200 from _dated) as recency
),

_recent as (
    select
        playlist_tracks.track_id,
        sum(_dated.recency) as recency
    from main.playlist_tracks
    inner join _dated using (playlist_id)
    where _dated.recency > 0.05
    group by playlist_tracks.track_id
),

_tracks as materialized (
    select
        tracks.track_no,
        tracks.song_no,
        tracks.artist_no,
        tracks.title,
        tracks.song_key,
        loaded.album_id,
        tracks.playlist_count / _totals.playlist_count as share,
        coalesce(_recent.recency, 0) / _totals.recency as recent_share
    from serving.tracks
    inner join main.tracks as loaded using (track_id)
    left join _recent using (track_id)
    cross join _totals
    where tracks.song_key is not null and tracks.artist_no is not null
),

_songs as materialized (
    select
        'song' as kind,
        song_no as number,
        min_by(artist_no, track_no) as artist_no,
        min_by(title, track_no) as name,
        min(split_part(song_key, '|', 2)) as words,
        sum(share) as share,
        sum(recent_share) as recent_share
    from _tracks
    group by song_no
),

-- A single is not an album, since its name is a song's.
_albums as (
    select
        'album' as kind,
        album_id as number,
        mode(_tracks.artist_no order by _tracks.track_no) as artist_no,
        internal.fold_text(internal.strip_subtitle(albums.name)) as words,
        avg(_tracks.share) as share,
        avg(_tracks.recent_share) as recent_share
    from _tracks
    inner join main.albums using (album_id)
    group by album_id, albums.name
    having count(*) >= 3
),

_artists as materialized (
    select
        'artist' as kind,
        artist_no as number,
        artist_no,
        internal.expand_symbols(artists.name) as words,
        coalesce(sum(_tracks.share), 0) as share,
        coalesce(sum(_tracks.recent_share), 0) as recent_share
    from serving.artists
    left join _tracks using (artist_no)
    group by artist_no, artists.name
),

_titles as (
    select
        'playlist' as kind,
        internal.fold_text(name) as words,
        count(*) / _totals.playlist_count as share
    from numbered_playlists
    cross join _totals
    where name is not null
    group by words, _totals.playlist_count
    having count(*) > 1
),

_worded as (
    select * from _songs
    union all by name
    select
        * replace (internal.fold_text(internal.strip_subtitle(name)) as words),
        true as is_partial
    from _songs
    where regexp_matches(name, '[-–—/(\[]')
    union all by name
    select * from _albums
    union all by name
    select * from _artists
    union all by name
    select * from _titles
),

_spelt as (
    select
        *,
        internal.normalize_spelling(words) as spelling
    from _worded
    union all by name
    select
        _artists.*,
        aliases.spelling,
        aliases.share < 1 as is_partial
    from _artists
    inner join serving.artist_spellings as aliases using (artist_no)
),

_entries as (
    select
        internal.hash_key(spelling) as key,
        kind,
        number,
        any_value(artist_no) as artist_no,
        bool_and(is_partial is not null and is_partial) as is_partial,
        min(length(replace(words, ' ', '')))::integer as letter_count,
        max(share)::float as share,
        coalesce(max(recent_share), 0)::float as recent_share
    from _spelt
    where spelling != ''
    group by spelling, kind, number
    -- A rarer song of a common title is found through its artist, by phrase_matches.
    qualify row_number() over (
        partition by spelling order by max(_spelt.share) desc, kind asc, number asc
    ) <= 40
)

select
    internal.get_bucket(key) as bucket,
    list_sort(list(_entries)) as entries
from _entries
group by bucket
order by bucket;

create index names_by_bucket on serving.names (bucket);
