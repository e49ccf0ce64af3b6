-- Features are in alphabetical order. `missing_mask` is 1 for each unknown feature, and `errors`
-- holds the standard error of each estimated one.
create or replace macro internal.mood_vectors(track_table) as table (
    with _audio as (
        select
            track_no,
            [
                acousticness, danceability, duration, energy, instrumentalness, key, liveness,
                loudness, mode, popularity, speechiness, tempo, time_signature, valence
            ] as measured
        from serving.scaled_audio
        where scaled_audio.track_no in (select _ids.track_no from query_table(track_table) as _ids)
    ),

    _estimates as (
        select
            track_no,
            [
                acousticness, danceability, null, energy, instrumentalness, null, liveness,
                loudness, mode, null, speechiness, tempo, null, valence
            ]::float[] as estimated,
            [
                acousticness_error, danceability_error, null, energy_error, instrumentalness_error,
                null, liveness_error, loudness_error, mode_error, null, speechiness_error,
                tempo_error, null, valence_error
            ]::float[] as errors
        from serving.estimates
        where estimates.track_no in (select _ids.track_no from query_table(track_table) as _ids)
    )

    select
        track_no,
        list_transform(
            measured, lambda scaled_value, idx: coalesce(scaled_value, estimated[idx], 0)
        )
            as scaled_values,
        list_transform(
            measured,
            lambda scaled_value, idx: (coalesce(scaled_value, estimated[idx]) is null)::float
        )
            as missing_mask,
        list_transform(measured, lambda scaled_value, idx: coalesce(_estimates.errors[idx], 0))
            as errors
    from _audio
    left join _estimates using (track_no)
);
comment on macro table internal.mood_vectors is
'The scaled feature vector of each track in `track_table`.';
