create or replace macro internal.track_audio(track_table) as table (
    with _audio as (
        select columns(* exclude (playlist_count, has_audio))
        from serving.scaled_audio
        where scaled_audio.track_no in (select _ids.track_no from query_table(track_table) as _ids)
    )

    select
        track_no,
        feature,
        scaled_value
    from _audio unpivot (scaled_value for feature in (columns(* exclude (track_no))))
);
comment on macro table internal.track_audio is
'One row per track in `track_table` and known feature, scaled from 0 to 1.';
