describe
with _seeds as (select * from internal.read_seeds('[{"request_id": 0}]'))

select
    request_id::integer as request_id,
    track_no::integer as track_no,
    score::double as score
from internal.score_by(getvariable('scorer'), 10, map());
