-- One row per artist, numbered by descending popularity. Ids are merged if they have the same
-- spelling, or the same key and a shared song. So Beyonce is Beyoncé, but Rufus is not RÜFÜS.
create or replace table serving.artists as
with _spellings as (
    select
        artist_id,
        min(artist_id) over (partition by artist_key, lower(name)) as spelling_id,
        min(artist_id) over (partition by artist_key) as first_id
    from main.artists
    where artist_key is not null and not is_retired
),

_shared_songs as (
    select
        min(_spellings.spelling_id) as first_id,
        unnest(list(distinct _spellings.spelling_id)) as spelling_id
    from main.tracks
    inner join _spellings using (artist_id)
    where
        _spellings.first_id in (
            select _others.first_id from _spellings as _others
            where _others.spelling_id != _others.first_id
        )
        and tracks.song_key is not null
    group by tracks.song_key
),

_identities as (
    select
        _spellings.artist_id,
        least(_spellings.spelling_id, min(_shared_songs.first_id)) as identity
    from _spellings
    left join _shared_songs using (spelling_id)
    group by _spellings.artist_id, _spellings.spelling_id
),

_entries as (
    select
        tracks.artist_id,
        sum(track_counts.playlist_count) as entry_count
    from main.tracks
    inner join track_counts using (track_id)
    group by tracks.artist_id
),

_grouped as (
    select
        list_sort(list(artist_id)) as artist_ids,
        min(artists.artist_key) as artist_key,
        arg_min(artists.name, artist_id) as name,
        coalesce(sum(_entries.entry_count), 0)::integer as entry_count
    from main.artists
    inner join _identities using (artist_id)
    left join _entries using (artist_id)
    group by _identities.identity
)

select
    (row_number() over (order by entry_count desc, artist_key asc, name asc) - 1)::integer
        as artist_no,
    *,
    -- Distinct playlists; set by queries/training/index_terms.
    0 as playlist_count
from _grouped
order by artist_no;

create index artists_by_key on serving.artists (artist_key);
