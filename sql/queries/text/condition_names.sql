-- The titles and artists that have a word with which a condition may be confused.
with _names as (
    select unnest([title, artist]) as name
    from serving.tracks
    where track_no < 100000 and (playlist_count > 1 or track_no < 5000)
)

select distinct name
from _names
where regexp_matches(lower(name), 'new|older|year|latest|recent|current|trending|now|short|long');
