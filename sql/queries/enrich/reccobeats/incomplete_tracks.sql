-- One row per track that has a Spotify id or an ISRC and lacks a feature.
-- A missing key alone does not count: many tracks have none.
create or replace temporary table incomplete_tracks as
select
    tracks.track_id,
    right(tracks.uri, 22) as spotify_id,
    tracks.isrc,
    tracks.popularity
from catalog.main.tracks
left join catalog.main.audio_features on tracks.track_id = audio_features.track_id
where
    tracks.merged_into is null and not tracks.is_retired
    and coalesce(tracks.uri, tracks.isrc) is not null
    and (
        acousticness + danceability + energy + instrumentalness + liveness
        + loudness + mode + speechiness + tempo + valence
    ) is null;
