-- Name variants of the most popular artists. Each request scans this table, so it is kept small.
-- `share` is the fraction of the artist's weight that a variant gets.
-- A variant `is_distinctive` if it is unambiguous within other text: "Adele", but not "Cake".
create or replace table serving.artist_spellings as
with _popular as (
    select
        artist_no,
        name,
        entry_count,
        internal.expand_symbols(name) as words,
        string_split(regexp_replace(words, '^the ', ''), ' ') as parts
    from serving.artists
    where artist_no < 15000
),

_parts as (
    select
        artist_no,
        unnest(list_distinct(parts)) as word
    from _popular
    where len(parts) = 1 or artist_no < 1500
),

_songs as (
    select
        word,
        unnest(song_nos) as song_no
    from serving.search_words
    where word in (select _parts.word from _parts) and length(word) >= 3
),

-- The words of a name that occur mostly in that artist's songs, and rarely in others' titles.
_distinctive as (
    select
        _parts.artist_no,
        _parts.word
    from _songs
    inner join serving.tracks on _songs.song_no = tracks.track_no
    inner join _parts on _songs.word = _parts.word
    group by _parts.artist_no, _parts.word
    having
        sum(tracks.playlist_count * (tracks.artist_no = _parts.artist_no)::integer)
        >= 0.6 * sum(tracks.playlist_count)
        and count_if(
            tracks.artist_no != _parts.artist_no
            and list_contains(string_split(split_part(tracks.song_key, '|', 2), ' '), _parts.word)
        ) <= 0.2 * count_if(tracks.artist_no = _parts.artist_no)
),

_names as (
    select
        artist_no,
        words,
        1 as share,
        len(parts) > 1 or artist_no in (select _distinctive.artist_no from _distinctive)
            as is_distinctive
    from _popular
    union all
    -- The leader of a band: "Tom Petty and the Heartbreakers".
    select
        artist_no,
        regexp_extract(words, '^(.+?) (and|y) (the|his|her|los|su) ', 1) as words,
        1 as share,
        contains(regexp_extract(_popular.words, '^(.+?) (and|y) (the|his|her|los|su) ', 1), ' ')
            as is_distinctive
    from _popular
    union all
    -- A single word of the name: "Kanye", "Zeppelin".
    select
        artist_no,
        word as words,
        0.25 as share,
        false as is_distinctive
    from _distinctive
    inner join _popular using (artist_no)
    where len(_popular.parts) > 1 and length(word) >= 4
    union all
    -- Initials: "RHCP".
    select
        artist_no,
        array_to_string(list_transform(parts, lambda part: part[1]), '') as words,
        0.05 as share,
        false as is_distinctive
    from _popular
    where len(parts) >= 3 and artist_no < 2000
),

_normalized as (
    select
        * exclude (words),
        internal.normalize_spelling(words) as spelling
    from _names
)

select
    unicode(_normalized.spelling) as initial,
    _normalized.*,
    _popular.name,
    _popular.entry_count
from _normalized
inner join _popular using (artist_no)
where _normalized.spelling != ''
order by _normalized.spelling, _normalized.artist_no;
