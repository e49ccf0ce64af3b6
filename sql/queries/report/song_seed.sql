-- One row per playlist of the newest run of song-seed, under its own protocol.
select
    scores.recall as accuracy,
    scores.possible_accuracy,
    scores.pool_size
from evaluation.scores
inner join evaluation.runs on scores.run_id = runs.run_id
where
    runs.protocol = 'song-seed'
    and scores.method = 'song-seed'
    and runs.catalog_playlists = (select count(*) from playlists)
qualify runs.run_id = max(runs.run_id) over ();
