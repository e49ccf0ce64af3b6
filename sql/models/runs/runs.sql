create table if not exists runs (
    run_id integer,
    finished_at timestamp,
    version varchar,
    protocol varchar,
    seed bigint,
    validation boolean,
    settings json,
    catalog_playlists integer,
    tested_playlists integer,
    train_seconds double
);
comment on table runs is 'One row per run of playrec evaluate.';
comment on column runs.run_id is 'Counts up from 1.';
comment on column runs.finished_at is 'When the run ended, in UTC.';
comment on column runs.version is 'The version of playrec.';
comment on column runs.protocol is 'challenge, top-ten, proportional or song-seed.';
comment on column runs.seed is 'The seed of the split.';
comment on column runs.validation is 'True if the validation share was scored, not the test share.';
comment on column runs.settings is 'Every training setting, and those given to each method.';
comment on column runs.catalog_playlists is 'Number of playlists in the catalog.';
comment on column runs.tested_playlists is 'Number of test playlists.';
comment on column runs.train_seconds is 'Training time of this run''s models, in seconds.';
