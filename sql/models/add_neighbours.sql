-- `new_rows` has one row per id of the kind $kind.
insert into serving.neighbours by name
with _labels as (
    select
        track_no as number,
        'with ' || coalesce(title, 'one of your songs') as label
    from serving.tracks
    where $kind = 'song'
    union all
    select
        artist_no as number,
        'with ' || name as label
    from serving.artists
    where $kind = 'artist'
    union all
    select
        word_no as number,
        label
    from serving.words
    where $kind = 'word'
)

select
    internal.encode_term($kind, number) as term_no,
    _labels.label,
    new_rows.* exclude (number)  -- noqa: AM04
from new_rows
inner join _labels using (number)
where len(new_rows.song_nos) > 0
order by number;
