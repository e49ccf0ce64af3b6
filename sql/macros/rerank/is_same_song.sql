-- Favours false positives: dropping one candidate costs less than recommending a seed.
create or replace macro internal.is_same_song(seed, base_key, work_key, artist_nos, song_key) as (
    -- Titles with different suffixes, such as "Theme (From X)" and "Theme (From Y)", differ.
    (seed['work_key'] is null or seed['work_key'] in (work_key, base_key) or work_key = base_key)
    and (
        seed['artist_nos'][1] is null
        or list_has_any(seed['artist_nos'], artist_nos)
        -- "Tom Petty" and "Tom Petty and the Heartbreakers".
        or contains(split_part(song_key, '|', 1), seed['artist_key'])
        or contains(seed['artist_key'], split_part(song_key, '|', 1))
    )
);
comment on macro internal.is_same_song is 'Whether a track with a seed''s title is its song.';
