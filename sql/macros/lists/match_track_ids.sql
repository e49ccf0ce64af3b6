-- The rows of `track_ids`, each with the numbers of its track, or of the one it was merged into.
create or replace macro internal.match_track_ids(track_ids) as table (
    with _current as (
        select
            _given.* exclude (track_id),  -- noqa: AM04
            coalesce(tracks.merged_into, tracks.track_id) as track_id
        from main.tracks
        inner join query_table(track_ids) as _given on tracks.track_id = _given.track_id
    )

    select
        _current.* exclude (track_id),  -- noqa: AM04
        tracks.track_no,
        tracks.song_no,
        tracks.artist_no
    from serving.tracks
    inner join _current on tracks.track_id = _current.track_id
);
comment on macro table internal.match_track_ids is 'The numbers of the tracks in `track_ids`.';
