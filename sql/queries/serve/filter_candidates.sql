with _seeds as materialized (select * from internal.read_seeds($seeds)),

_scores as (select * from internal.read_scores($scores)),

_tracks as materialized (select * from internal.read_tracks($tracks)),

_constraints as (select * from internal.read_constraints($constraints))

select
    track_no,
    work_key
from internal.filter_candidates('_seeds', '_scores', '_tracks', '_constraints')
where artist_no is not null
order by track_no;
