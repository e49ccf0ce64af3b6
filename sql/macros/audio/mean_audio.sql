-- Has the columns of a single seed at position 0, so that cluster_distances accepts it.
create or replace macro internal.mean_audio(seeds) as table (
    select
        request_id,
        0 as position,
        feature,
        round(avg(scaled_value), 6)::float as scaled_value,
        is_audio
    from internal.seed_audio(seeds)
    group by request_id, feature, is_audio
);
comment on macro table internal.mean_audio is 'The mean of each request''s seeds, by feature.';
