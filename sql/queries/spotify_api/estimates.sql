-- The estimates of one feature, in its unit, with their standard errors.
with _estimates as (
    select
        track_id,
        columns(lambda name: name = getvariable('feature'))::double as estimate,
        columns(lambda name: name = getvariable('feature') || '_error')::double as standard_error
    from estimated_features
)

select
    track_id,
    estimate,
    coalesce(standard_error, 0) as standard_error
from _estimates
where estimate is not null;
