-- The titles that match despite typos. Each request scans this table, so it is kept small.
create or replace table serving.title_spellings as
with _titles as (
    select
        song_no,
        internal.normalize_spelling(split_part(song_key, '|', 2)) as spelling
    from serving.tracks
    where track_no = song_no and track_no < 12000
)

select
    unicode(spelling) as initial,
    spelling,
    song_no
from _titles
where spelling != ''
order by spelling, song_no;
