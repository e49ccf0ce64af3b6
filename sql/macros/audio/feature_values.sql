-- Estimates are excluded: their error is about as wide as a typical range.
-- A duration or a tempo of 0 means unknown.
create or replace macro internal.feature_values() as table (
    select
        indexed.track_no,
        audio.acousticness,
        audio.danceability,
        audio.energy,
        audio.instrumentalness,
        audio.key,
        audio.liveness,
        audio.loudness,
        audio.mode,
        audio.speechiness,
        audio.time_signature,
        audio.valence,
        nullif(main_tracks.duration_ms, 0) / 1000 as duration,
        round(100 * scaled_audio.popularity) as popularity,
        nullif(audio.tempo, 0) as tempo
    from serving.tracks as indexed
    inner join serving.scaled_audio on indexed.track_no = scaled_audio.track_no
    inner join main.tracks as main_tracks on indexed.track_id = main_tracks.track_id
    left join main.audio_features as audio on indexed.track_id = audio.track_id
);
comment on macro table internal.feature_values is
'The measured features of each track, in the units of ranges.';
