-- One row per protocol: of the runs on a catalog of this size, the newest with the most methods.
select distinct on (runs.protocol)
    runs.run_id,
    runs.protocol,
    runs.tested_playlists,
    runs.finished_at
from evaluation.runs
inner join evaluation.results on runs.run_id = results.run_id
where runs.catalog_playlists = (select count(*) from playlists) and not runs.validation
group by all
order by runs.protocol asc, count(distinct results.method) desc, runs.run_id desc;
