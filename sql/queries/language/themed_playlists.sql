-- A sample of playlists for each theme, with their track ids.
with _names as (
    select
        name,
        min_by(playlist_id, hash(playlist_id), $per_theme) as playlist_ids
    from playlists
    where kind = 'playlist'
    group by name
),

_labelled as (
    select
        internal.fold_text(name) as title,
        unnest(list_distinct([title] || string_split(title, ' '))) as label,
        playlist_ids
    from _names
    where not internal.is_default_title(title)
),

_occurrences as (
    select
        label,
        unnest(playlist_ids) as playlist_id
    from _labelled
    semi join language.themes using (label)
),

_sampled as (
    select * from _occurrences
    qualify row_number() over (partition by label order by hash(playlist_id)) <= $per_theme
),

_playlists as (
    select
        playlist_id,
        list(label) as labels
    from _sampled
    group by playlist_id
    order by hash(playlist_id)
    limit $max_playlists
)

select
    any_value(_playlists.labels) as labels,
    list(playlist_tracks.track_id) as track_ids
from _playlists
inner join playlist_tracks using (playlist_id)
group by _playlists.playlist_id
order by _playlists.playlist_id;
