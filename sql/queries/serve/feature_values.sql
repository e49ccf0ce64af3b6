with _values as (
    select
        track_no,
        columns(lambda name: name = getvariable('feature'))::double as feature_value
    from internal.feature_values()
)

select
    track_no,
    feature_value
from _values
where feature_value is not null;
