create or replace macro internal.proxy_seeds(seeds) as table (
    select
        _seed.request_id,
        _seed.position,
        coalesce(_seed.track_no, top_tracks.track_no) as track_no,
        coalesce(_seed.song_no, top_tracks.song_no) as song_no,
        _seed.features
    from query_table(seeds) as _seed
    left join serving.artist_top_tracks as top_tracks on _seed.artist_no = top_tracks.artist_no
    where _seed.position is not null
);
comment on macro table internal.proxy_seeds is
'The seeds, with each artist-only seed replaced by that artist''s top track.';
