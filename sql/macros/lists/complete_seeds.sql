-- Gives the rows of `tracks` (request_id, position, track_no, song_no, artist_no) the other columns
-- of read_seeds.
create or replace macro internal.complete_seeds(tracks) as table (
    select
        request_id,
        position,
        position + 1 as line_no,
        track_no,
        song_no,
        artist_no,
        null::integer as word_no,
        1::double as weight,
        map()::map (varchar, double) as features,
        null::bigint as base_key,
        null::varchar as artist_key,
        null::varchar as title_key
    from query_table(tracks)
);
comment on macro table internal.complete_seeds is 'The rows of `tracks` as seeds.';
