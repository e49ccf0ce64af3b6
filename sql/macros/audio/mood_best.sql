create or replace macro internal.mood_best(raised, lowered, depth) as table (
    with _best as (
        select
            track_no,
            playlist_count,
            fit,
            uncertainty,
            round(internal.lower_confidence_bound(fit, uncertainty) - penalty, 6) as score
        from internal.mood_match('serving.mood_pool', raised, lowered)
        order by score desc, track_no asc
        limit depth
    )

    select
        track_no,
        score,
        internal.format_mood_reason(fit, uncertainty)
        || if(
            playlist_count > 0,
            ', ' || internal.format_playlist_count(playlist_count, false, nouns),
            ''
        )
            as reason
    from _best
    cross join serving.coverage
);
comment on macro table internal.mood_best is
'The top `depth` songs of serving.mood_pool by mood fit.';
