-- One row per word of a playlist's title. An untitled playlist, such as a listening session, uses
-- the majority genres and decade of its tracks. A default title has no words.
create or replace temporary table playlist_words as
with _tags as (
    select
        numbered_playlists.playlist_no,
        playlists.num_tracks,
        unnest(list_append(track_genres.main_genres, case
            when tracks.year >= 2000 then (tracks.year // 10 * 10) || 's'
            when tracks.year >= 1930 then (tracks.year // 10 % 10) || '0s'
        end)) as tag
    from numbered_playlists
    inner join main.playlists using (playlist_id)
    inner join main.playlist_tracks using (playlist_id)
    inner join main.tracks using (track_id)
    left join track_genres using (track_id)
    where numbered_playlists.name is null
),

_titled as (
    select
        playlist_no,
        name as title,
        false as is_tag
    from numbered_playlists
    union all
    select
        playlist_no,
        tag as title,
        true as is_tag
    from _tags
    group by playlist_no, tag, num_tracks
    having count(*) >= num_tracks / 2
),

_titles as (
    select
        internal.fold_text(title) as folded,
        internal.title_tokens(folded) as tokens,
        is_tag,
        list(playlist_no) as playlist_nos
    from _titled
    where title is not null
    group by title, is_tag
),

_tokens as (
    select
        unnest(tokens) as token,
        list_unique(tokens) as title_length,
        folded,
        is_tag,
        playlist_nos
    from _titles
    where not internal.is_default_title(folded)
)

select
    internal.stem(token) as word,
    title_length,
    -- The text that describes this playlist in a reason.
    case
        when is_tag then 'of mostly ' || folded
        when contains(folded, token) then 'with “' || token || '” in the title'
        else 'titled “' || folded || '”'
    end as label,
    unnest(playlist_nos) as playlist_no
from _tokens;
