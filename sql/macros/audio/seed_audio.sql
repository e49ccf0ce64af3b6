-- Features from a seed's file describe that exact recording, so they override the catalog's.
create or replace macro internal.seed_audio(seeds) as table (
    with _from_file as (
        select
            _seed.request_id,
            _seed.position,
            unnest(map_keys(_seed.features)) as feature,
            unnest(map_values(_seed.features)) as raw_value
        from query_table(seeds) as _seed
    ),

    _from_catalog as (
        select
            _seed.request_id,
            _seed.position,
            _audio.feature,
            _audio.scaled_value
        from query_table(seeds) as _seed
        inner join internal.track_audio(seeds) as _audio on _seed.track_no = _audio.track_no
    )

    select
        request_id,
        position,
        feature,
        coalesce(internal.feature_level(feature, _from_file.raw_value), _from_catalog.scaled_value)
            as scaled_value,
        feature not in ('duration', 'popularity', 'artist_popularity') as is_audio
    from _from_catalog
    full join _from_file using (request_id, position, feature)
);
comment on macro table internal.seed_audio is 'One row per seed and known feature, from 0 to 1.';
