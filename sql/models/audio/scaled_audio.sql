-- One row per track: its features scaled from 0 to 1, null where unknown.
-- A missing popularity falls back to the log-scaled playlist count.
create or replace table serving.scaled_audio as
select
    indexed.track_no,
    indexed.playlist_count,
    coalesce(
        audio.acousticness, audio.danceability, audio.energy, audio.instrumentalness,
        audio.liveness, audio.loudness, audio.speechiness, audio.tempo, audio.valence,
        audio.key, audio.mode, audio.time_signature
    ) is not null as has_audio,
    internal.feature_level('acousticness', audio.acousticness) as acousticness,
    internal.feature_level('danceability', audio.danceability) as danceability,
    internal.feature_level('duration', main_tracks.duration_ms) as duration,
    internal.feature_level('energy', audio.energy) as energy,
    internal.feature_level('instrumentalness', audio.instrumentalness) as instrumentalness,
    internal.feature_level('key', audio.key) as key,
    internal.feature_level('liveness', audio.liveness) as liveness,
    internal.feature_level('loudness', audio.loudness) as loudness,
    internal.feature_level('mode', audio.mode) as mode,
    internal.feature_level('speechiness', audio.speechiness) as speechiness,
    internal.feature_level('tempo', audio.tempo) as tempo,
    internal.feature_level('time_signature', audio.time_signature) as time_signature,
    internal.feature_level('valence', audio.valence) as valence,
    coalesce(
        internal.feature_level('popularity', main_tracks.popularity),
        ln(1 + indexed.playlist_count) / (select ln(2 + max(playlist_count)) from serving.tracks)
    )::float as popularity,
    coalesce(
        internal.feature_level('popularity', main_artists.popularity),
        ln(1 + artist.entry_count) / (select ln(2 + max(entry_count)) from serving.artists)
    )::float as artist_popularity
from serving.tracks as indexed
inner join main.tracks as main_tracks on indexed.track_id = main_tracks.track_id
left join main.audio_features as audio on indexed.track_id = audio.track_id
left join main.artists as main_artists on main_tracks.artist_id = main_artists.artist_id
left join serving.artists as artist on indexed.artist_no = artist.artist_no
order by indexed.track_no;

create index scaled_audio_by_track on serving.scaled_audio (track_no);
