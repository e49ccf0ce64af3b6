-- One row per candidate song of a mood list: the most popular titled songs with audio features, and
-- equally popular songs with estimated features.
-- `penalty` is subtracted from the fit. It grows with the popularity rank, and is higher for
-- Christmas songs, which score as calm or sad but are seasonal.
create or replace table serving.mood_pool as
with songs as (
    select
        tracks.song_no,
        min(tracks.track_no) as track_no
    from serving.tracks
    inner join serving.scaled_audio on tracks.track_no = scaled_audio.track_no
    where scaled_audio.has_audio and tracks.title is not null
    group by tracks.song_no
),

measured as (
    select
        scaled_audio.track_no,
        scaled_audio.playlist_count,
        scaled_audio.popularity
    from serving.scaled_audio
    semi join songs on scaled_audio.track_no = songs.track_no
    order by
        scaled_audio.playlist_count desc, scaled_audio.popularity desc, scaled_audio.track_no asc
    limit 12000
),

popular as (
    select
        track_no,
        playlist_count,
        rank() over (order by playlist_count desc, popularity desc) as popularity_rank
    from measured
    union all
    select
        track_no,
        tracks.playlist_count,
        track_no + 1 as popularity_rank
    from serving.tracks
    semi join serving.estimates using (track_no)
    anti join songs using (song_no)
    where track_no < 12000 and track_no = tracks.song_no and tracks.title is not null
),

seasonal_entries as (
    select unnest(indexed.tracks) as track_no
    from serving.playlists as indexed
    inner join main.playlists as named on indexed.playlist_id = named.playlist_id
    where regexp_matches(lower(named.name), 'christmas|x-?mas|holiday|navidad|noël|weihnacht|🎄')
),

seasonal as (
    select
        track_no,
        count(*) as playlist_count
    from seasonal_entries
    group by track_no
)

select
    popular.track_no,
    popular.playlist_count,
    vectors.scaled_values,
    vectors.missing_mask,
    vectors.errors,
    0.05 * ln(1 + pow(popular.popularity_rank / 2500, 2))
    + if(seasonal.playlist_count > popular.playlist_count / 3, 0.2, 0) as penalty
from popular
inner join internal.mood_vectors('popular') as vectors on popular.track_no = vectors.track_no
left join seasonal on popular.track_no = seasonal.track_no;
