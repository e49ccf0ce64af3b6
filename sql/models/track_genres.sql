-- One row per track with a genre: its own, else its song's, else its artist's. `main_genres` are
-- those with over half the count of the artist's most frequent genre.
create or replace temporary table track_genres as
with _by_song as (
    select
        song_key,
        arg_min(genres, track_id) as genres
    from main.tracks
    where len(genres) > 0
    group by song_key
),

_by_track as materialized (
    select
        tracks.track_id,
        tracks.artist_id,
        coalesce(nullif(tracks.genres, []), _by_song.genres, artists.genres) as genres
    from main.tracks
    left join _by_song on tracks.song_key = _by_song.song_key
    left join main.artists on tracks.artist_id = artists.artist_id
    where len(coalesce(nullif(tracks.genres, []), _by_song.genres, artists.genres)) > 0
),

_by_artist as (
    select
        artist_id,
        list_aggregate(flatten(list(genres)), 'histogram') as genre_counts,
        list_max(map_values(genre_counts)) as max_count
    from _by_track
    group by artist_id
)

select
    _by_track.track_id,
    _by_track.genres,
    list_filter(
        _by_track.genres,
        lambda genre: coalesce(_by_artist.genre_counts[genre] > _by_artist.max_count / 2, true)
    ) as main_genres
from _by_track
left join _by_artist on _by_track.artist_id = _by_artist.artist_id;
