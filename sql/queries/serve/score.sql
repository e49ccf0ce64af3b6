with _seeds as materialized (select * from internal.read_seeds($seeds))

select
    request_id,
    track_no,
    score::double as score
from internal.score_by(getvariable('method'), getvariable('depth'), getvariable('settings')::json);
