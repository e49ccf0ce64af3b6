create or replace macro internal.check_track_count(track_count) as if(
    track_count between 1 and 1000,
    track_count,
    error(concat('n must be 1 to 1,000 tracks, got ', track_count, '.'))
);
comment on macro internal.check_track_count is 'Returns `track_count`, or fails if it is invalid.';
