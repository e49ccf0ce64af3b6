with _seeds as (select * from internal.read_seeds($seeds))

select
    request_id,
    track_no,
    knn_score,
    playlist_count
from internal.knn_scores('_seeds', getvariable('neighbours'), map()::map (varchar, double));
