-- Converts the scaled estimates to the units of audio_features: the inverse of feature_level.
create or replace view estimated_features as
with scaled as (
    select
        track_no,
        columns(* exclude (track_no))::float
    from serving.estimates
)

select
    tracks.track_id,
    scaled.* exclude (track_no) replace (  -- noqa: AM04
        30 * scaled.loudness - 30 as loudness,
        30 * scaled.loudness_error as loudness_error,
        50 + 160 * scaled.tempo as tempo,
        160 * scaled.tempo_error as tempo_error
    )
from scaled
inner join serving.tracks using (track_no);

comment on view estimated_features is
'One row per track that lacks audio features, with estimates. A measured feature is null here.';
comment on column estimated_features.track_id is 'The track.';
comment on column estimated_features.acousticness is 'From 0 to 1.';
comment on column estimated_features.acousticness_error is 'Its standard error.';
comment on column estimated_features.danceability is 'From 0 to 1.';
comment on column estimated_features.danceability_error is 'Its standard error.';
comment on column estimated_features.energy is 'From 0 to 1.';
comment on column estimated_features.energy_error is 'Its standard error.';
comment on column estimated_features.instrumentalness is 'From 0 to 1.';
comment on column estimated_features.instrumentalness_error is 'Its standard error.';
comment on column estimated_features.liveness is 'From 0 to 1.';
comment on column estimated_features.liveness_error is 'Its standard error.';
comment on column estimated_features.loudness is 'In dB.';
comment on column estimated_features.loudness_error is 'Its standard error.';
comment on column estimated_features.mode is 'The probability of a major key.';
comment on column estimated_features.mode_error is 'Its standard error.';
comment on column estimated_features.speechiness is 'From 0 to 1.';
comment on column estimated_features.speechiness_error is 'Its standard error.';
comment on column estimated_features.tempo is 'In beats per minute.';
comment on column estimated_features.tempo_error is 'Its standard error.';
comment on column estimated_features.valence is 'From 0 to 1.';
comment on column estimated_features.valence_error is 'Its standard error.';
