-- The columns that re-ranking and the listed rows need, for each track_no of `track_nos`.
create or replace macro internal.describe_tracks(track_nos) as table (
    select
        track_no,
        track_id,
        song_no,
        artist_no,
        artist_nos,
        playlist_count,
        uri,
        isrc,
        mbid,
        title,
        artist,
        album,
        duration_ms,
        song_key,
        work_key,
        base_key,
        is_clean,
        year,
        genres,
        main_genres
    from serving.tracks
    semi join query_table(track_nos) using (track_no)
);
comment on macro table internal.describe_tracks is 'The attributes of the tracks in `track_nos`.';
