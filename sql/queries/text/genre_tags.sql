-- One row per genre tag, as format_genres spells it.
with _combinations as (
    select
        genres,
        count(*) as track_count
    from serving.tracks
    where genres is not null
    group by genres
),

_tags as (
    select
        track_count,
        trim(unnest(string_split(genres, ' , '))) as tag
    from _combinations
)

select
    tag,
    sum(track_count)::integer as track_count
from _tags
group by tag
order by tag;
