-- One row per clustering model and feature: its mean and standard deviation over the catalog.
create or replace table serving.audio_norms (
    model varchar not null,
    feature varchar not null,
    mean float not null,
    std_dev float not null
);
