-- One row per request: the output of the method under evaluation.
create table lists (
    request_id integer,
    -- Best first.
    track_ids integer[],
    -- The number of trailing tracks that come from the popularity fallback.
    filled integer,
    -- The candidate pool of song-seed; null for other methods.
    pool_ids integer[],
    ms double
);
