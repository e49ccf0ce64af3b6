-- One row per track of MinMax's pool.
create or replace table serving.minmax_vectors as
select
    track_no,
    scaled_values,
    missing_mask,
    errors
from internal.mood_vectors('serving.minmax_clusters');
