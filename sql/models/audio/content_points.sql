-- One row per candidate track of `content`: its standardised features, at unit length.
create or replace table serving.content_points (
    track_no integer not null,
    point float[13] not null
);
