create or replace macro internal.popular_tracks(constraints, depth) as table (
    select tracks.track_no
    from serving.tracks
    cross join query_table(constraints) as _constraints
    where
        case
            when tracks.work_key is not null then internal.passes_filters(
                _constraints, tracks.artist_nos, tracks.is_clean, tracks.year, tracks.genres
            )
        end
    order by tracks.track_no
    limit depth
);
comment on macro table internal.popular_tracks is
'The `depth` most popular tracks that pass `constraints`.';
