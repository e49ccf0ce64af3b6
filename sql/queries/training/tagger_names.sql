-- The names that fill the templates of the tagger's training requests, with their popularity.
with _entries as (
    select distinct * exclude (key, is_partial, letter_count)  -- noqa: AM04
    from (select unnest(entries, recursive := true) from serving.names) as _all
    where kind != 'playlist'
)

select  -- noqa: AM07
    _entries.kind,
    _entries.number,
    _entries.artist_no,
    coalesce(tracks.title, albums.name, artists.name) as name,
    artists.name as artist,
    _entries.share + 2 * _entries.recent_share as weight
from _entries
inner join serving.artists using (artist_no)
left join serving.tracks on _entries.kind = 'song' and _entries.number = tracks.track_no
left join main.albums on _entries.kind = 'album' and _entries.number = albums.album_id
where weight > 0
union all by name
select
    'alias' as kind,
    artist_no as number,
    artist_no,
    spelling as name,
    spelling as artist,
    entry_count * share::double as weight
from serving.artist_spellings
where share < 1 and entry_count > 0
union all by name
-- A playlist's title stands for a description, unless it is a well-known artist's name.
select
    'playlist' as kind,
    name,
    count(*) as weight
from main.playlists
where
    kind = 'playlist'
    and internal.artist_key(name) not in (
        select artists.artist_key from serving.artists
        where artists.entry_count >= 20
    )
group by name
order by kind, number, name;
