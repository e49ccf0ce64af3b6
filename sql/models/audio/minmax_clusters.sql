-- One row per round of MinMax and track of its pool.
create or replace table serving.minmax_clusters (
    round_no integer not null,
    cluster integer not null,
    track_no integer not null
);
