-- One row per track to impute or to train on: scaled features, group ids and centred covariates.
with selected as (
    select
        scaled_audio.*,
        indexed.song_no,
        indexed.artist_no,
        indexed.year,
        tracks.album_id,
        lower(coalesce(indexed.title, '')) as title,
        len(indexed.artist_nos) > 1 as has_guest
    from serving.scaled_audio
    inner join serving.tracks as indexed using (track_no)
    inner join main.tracks using (track_id)
    where track_no < $max_tracks or scaled_audio.has_audio
)

select
    track_no,
    song_no,
    acousticness,
    danceability,
    energy,
    instrumentalness,
    liveness,
    loudness,
    mode,
    speechiness,
    tempo,
    valence,
    coalesce(artist_no, -1) as artist_no,
    coalesce(album_id, -1) as album_no,
    2 * regexp_matches(title, '[-(\[].*\b(live|en vivo|ao vivo)\b')::float as is_live,
    2 * regexp_matches(title, '\b(remix|mix|edit)\b')::float as is_remix,
    2 * regexp_matches(title, 'acoustic|unplugged|piano')::float as is_acoustic,
    2 * regexp_matches(title, 'instrumental|karaoke')::float as is_instrumental,
    2 * coalesce(has_guest, false)::float as has_guest,
    2 * regexp_matches(title, 'remaster|\bmono\b')::float as is_reissue,
    2 * regexp_matches(title, '\b(intro|interlude|skit|outro)\b')::float as is_interlude,
    2 * regexp_matches(title, '\b(op|no|bwv)\. ?\d|major|minor')::float as is_classical,
    coalesce(8 * (duration - 0.4), 0)::float as length,
    (duration is null)::float as lacks_length,
    if(year is null, 0, (greatest(year, 1950) - 2005) / 20)::float as era,
    (year is null)::float as lacks_era,
    (ln(1 + playlist_count) / 2)::float as reach
from selected
order by track_no;
