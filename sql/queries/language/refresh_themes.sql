-- The $max_themes most frequent themes. Existing themes keep their vectors.
create or replace temporary table current_themes as
with _names as (
    select
        name,
        count(*) as playlist_count
    from playlists
    where kind = 'playlist'
    group by name
),

_titles as (
    select
        internal.fold_text(name) as label,
        sum(playlist_count) as playlist_count
    from _names
    where not internal.is_default_title(label)
    group by label
),

_genres as (
    select unnest(genres) as genre from tracks
    union all
    select unnest(genres) as genre from artists
),

_occurrences as (
    select
        *,
        true as is_full_title,
        playlist_count as frequency
    from _titles
    union all
    select
        unnest(string_split(label, ' ')) as label,
        playlist_count,
        false as is_full_title,
        playlist_count as frequency
    from _titles
    where contains(label, ' ')
    union all
    -- Twenty tracks of a genre count as one playlist. The count is capped, or the broadest genres
    -- would match every query.
    select
        internal.fold_text(genre) as label,
        least(ceil(count(*) / 20), 4) as playlist_count,
        true as is_full_title,
        ceil(count(*) / 20) as frequency
    from _genres
    group by genre
    union all
    select
        unnest($moods::varchar[]) as label,
        2 as playlist_count,
        true as is_full_title,
        2 as frequency
)

select
    label,
    sum(playlist_count)::integer as playlist_count
from _occurrences
where length(label) between 3 and 60
group by label
-- Drop a word that is frequent within titles but rare as a full title, such as "day" or "out".
having sum(if(is_full_title, frequency, 0)) >= 0.12 * (sum(frequency) - 4)
-- A theme of a single playlist is noise, and is kept only among the first 1,500.
qualify
    row_number() over (order by sum(frequency) desc, label asc)
    <= if(sum(frequency) > 1, $max_themes, 1500);

delete from language.themes
where label not in (select current_themes.label from current_themes);

merge into language.themes
using current_themes on themes.label = current_themes.label
when matched then update set playlist_count = current_themes.playlist_count
when not matched then insert (label, playlist_count) values (label, playlist_count);

drop table current_themes;
