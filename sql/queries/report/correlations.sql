-- One row per pair of features, over up to 20,000 tracks.
with sampled as (
    select *
    from audio_features
    order by hash(track_id)
    limit 20000
),

feature_values as (
    select
        track_id,
        feature,
        raw_value
    from sampled unpivot (raw_value for feature in (columns(* exclude (track_id))))
)

select
    lhs.feature,
    rhs.feature as other,
    corr(lhs.raw_value, rhs.raw_value) as correlation
from feature_values as lhs
inner join feature_values as rhs on lhs.track_id = rhs.track_id
where lhs.feature > rhs.feature
group by lhs.feature, rhs.feature
having isfinite(correlation)
order by lhs.feature, rhs.feature;
