-- One row per artist, with the name in the forms that match_by_title compares.
-- An artist `uses_other_script` if their name or one of their titles is not alphabetic.
create or replace table serving.artist_names (
    artist_no integer using compression uncompressed,
    joined_key bigint using compression uncompressed,
    joined varchar,
    spelling varchar,
    words varchar,
    is_alphabetic boolean,
    uses_other_script boolean
);

insert into serving.artist_names
with _folded as materialized (
    select
        artist_no,
        internal.expand_symbols(name) as folded
    from serving.artists
),

_parsed as (
    select
        artist_no,
        internal.parse_artist_name(latin) as name,
        internal.is_alphabetic(folded) as is_alphabetic
    from internal.transliterate('serving.transliterations', '_folded')
)

select
    artist_no,
    internal.hash_key(name['joined']) as joined_key,
    name['joined'] as joined,
    name['spelling'] as spelling,
    name['words'] as words,
    is_alphabetic,
    not is_alphabetic or artist_no in (
        select tracks.artist_no from serving.tracks
        where not internal.is_alphabetic(split_part(tracks.song_key, '|', 2))
    ) as uses_other_script
from _parsed
order by artist_no;

create index artist_names_by_no on serving.artist_names (artist_no);
