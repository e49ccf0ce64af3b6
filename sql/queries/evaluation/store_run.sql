insert into runs by name
select
    getvariable('run_id') as run_id,
    timezone('UTC', current_timestamp) as finished_at,
    $version as version,
    getvariable('protocol') as protocol,
    getvariable('seed') as seed,
    getvariable('validation') as validation,
    $settings as settings,
    (select count(*) from source.playlists) as catalog_playlists,
    count(distinct playlist_id) as tested_playlists,
    $train_seconds as train_seconds
from requests;
