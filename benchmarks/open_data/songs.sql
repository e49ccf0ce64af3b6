-- Names and ids for the songs in `sampled`. One in twelve has a guest, and some bands have an "&".
create or replace macro syllable(number) as (
    'bdfghklmnprstvwz'[(number % 16 + 1)::integer]
    || ['a', 'e', 'i', 'o', 'u', 'an', 'er', 'in', 'os', 'ur', 'al', 'is', 'on', 'ay', 'el', 'é'][
        (number // 16 % 16 + 1)::integer
    ]
);

create or replace macro word(number) as (
    upper(syllable(number)[1]) || syllable(number)[2:] || syllable(number // 256)
);

create or replace macro artist_name(artist) as (
    word(hash(artist) % 65536)
    || case artist % 53 when 7 then ' & ' when 8 then ', the ' else ' ' end
    || word(hash(artist, 1) % 65536)
);

create or replace macro phrase(number) as concat_ws(
    ' ',
    word(number % 65536),
    if(number % 3 > 0, word(number // 65536 % 4096), null),
    if(number % 5 > 2, word(number // 1000000007 % 256), null)
);

create or replace macro mbid(kind, number) as (
    (md5(kind || number)[:24] || printf('%08x', number))::uuid::varchar
);

create or replace table songs as
with numbers as (
    select distinct
        song,
        song // $per_artist as artist_no,
        if(hash(song) % 12 = 0, (hash(song, 2) % 2000)::bigint, null) as guest_no
    from sampled
)

select
    song,
    artist_no,
    guest_no,
    artist_name(artist_no) as artist,
    if(guest_no is null, null, artist_name(guest_no)) as guest,
    phrase(hash(song, 3)) as title,
    phrase(hash(song // 12, 4)) as album
from numbers;
