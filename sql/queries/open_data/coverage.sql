-- One row: the size and metadata coverage of the training data.
-- Many files have no dates, so a playlist also counts as recent if it has a recent song.
with with_new_songs as (
    select playlist_id
    from playlist_tracks
    where track_id in (
        select track_id from tracks
        where year >= year($recent_since)
    )
),

lists as (
    select
        count(*) as playlists,
        count(*) filter (
            where modified_at >= $recent_since
            or playlist_id in (select playlist_id from with_new_songs)
        ) as recent,
        count(name) filter (where kind = 'playlist') as titled
    from playlists
    where num_tracks > 0 and kind != 'album'
)

select
    (select bool_or(is_demo) from sources) as is_demo,
    playlists,
    recent,
    titled,
    (
        select count(*) from tracks
        where merged_into is null
    ) as tracks,
    (select count(energy) from audio_features) as with_features,
    (
        select count(genres) from tracks
        where track_id in (
            select track_id from stored.track_identifiers
            where kind = 'musicbrainz'
        )
    ) as with_genres,
    (
        select count(*) from stored.track_identifiers
        where kind = 'musicbrainz'
    ) as with_mbids
from lists;
