-- The tracks in most playlists.
create or replace macro internal.score_popular(seeds, depth, settings) as table (
    with _seeds as (select * from query_table(seeds)),

    _top as (
        select
            request_id,
            unnest(range(depth + count(track_no)))::integer as track_no
        from _seeds
        group by request_id
    )

    select
        _top.request_id,
        tracks.track_no,
        tracks.playlist_count::double as score
    from serving.tracks
    inner join _top on tracks.track_no = _top.track_no
    anti join _seeds on _top.request_id = _seeds.request_id and tracks.track_no = _seeds.track_no
    qualify row_number() over (partition by _top.request_id order by tracks.track_no) <= depth
);
comment on macro table internal.score_popular is 'The popular method.';
