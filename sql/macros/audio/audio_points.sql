-- A point is a vector of z-scores, ordered by feature name.
-- A missing value is imputed with the mean, as in training.
create or replace macro internal.audio_points(scaled_values, model_name) as table (
    with _audio as (
        select
            _scaled_values.request_id,
            _scaled_values.position,
            map(list(_scaled_values.feature), list(_scaled_values.scaled_value)) as audio
        from query_table(scaled_values) as _scaled_values
        group by _scaled_values.request_id, _scaled_values.position
        having bool_or(_scaled_values.is_audio) or model_name = 'playlists'
    ),

    _model as (
        select list(audio_norms order by audio_norms.feature) as norms
        from serving.audio_norms
        where audio_norms.model = model_name
    )

    select
        _audio.request_id,
        _audio.position,
        list_transform(
            _model.norms,
            lambda norm: coalesce(
                (_audio.audio[norm['feature']] - norm['mean']) / norm['std_dev'], 0
            )
        )::float[] as point
    from _audio
    inner join _model on _model.norms is not null
);
comment on macro table internal.audio_points is
'The standardized feature vector of each seed in `scaled_values`, for `model_name`.';
