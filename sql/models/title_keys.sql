-- One row per form of a title and song that has it, for the 40 most popular songs of each form.
-- A song `is_dominant` if its artist has at least 90% of the playlist entries under that key.
-- The rows are sorted by key, so that a look-up skips most row groups.
create or replace table serving.title_keys as
with _forms as (
    select
        song_no,
        artist_no,
        playlist_count,
        title,
        split_part(song_key, '|', 2) as title_key,
        if(regexp_matches(title, '[-–—/:(\[（]'), internal.list_title_forms(title), [title])
            as forms,
        generate_subscripts(forms, 1) = 1 as is_full_title,
        unnest(forms) as form
    from serving.tracks
    where track_no = song_no and song_key is not null
),

_folded as materialized (
    select
        song_no,
        artist_no,
        playlist_count + 1 as weight,
        is_full_title,
        if(form = title, title_key, internal.title_key(form)) as folded
    from _forms
    where trim(form) != ''
),

_by_artist as (
    select
        internal.hash_title(latin) as key,
        artist_no,
        bool_or(is_full_title) as has_full_title,
        coalesce(min(if(is_full_title, song_no, null)), min(song_no)) as best_song_no,
        sum(weight) as total_weight,
        bool_or(internal.is_alphabetic(folded)) as is_alphabetic
    from internal.transliterate('serving.transliterations', '_folded')
    group by key, artist_no
    -- "Suite" is ambiguous where an artist has "Suite (Spring)" and "Suite (Winter)".
    having has_full_title or min(song_no) = max(song_no)
)

select
    key,
    best_song_no as song_no,
    artist_no,
    has_full_title as is_full_title,
    -- Alphabetic titles collide by chance, so a song needs at least three playlists.
    total_weight >= 0.9 * sum(total_weight) over (partition by key)
    and (total_weight > 3 or not is_alphabetic) as is_dominant
from _by_artist
qualify row_number() over (partition by key order by best_song_no) <= 40
order by key, song_no;
