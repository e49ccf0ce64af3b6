-- The last step of phrase_matches. It scans no table, so a prepared statement reuses its plan.
create or replace macro internal.score_phrase_candidates(
    splits, titles, song_rows, artist_rows, theme_rows
) as table (
    select
        'song' as kind,
        *  -- noqa: AM04
    from internal.song_matches(splits, song_rows)
    union all by name
    select
        'artist' as kind,
        *
    from internal.artist_matches(splits, artist_rows)
    union all by name
    select
        'theme' as kind,
        *
    from internal.theme_matches(titles, theme_rows)
);
comment on macro table internal.score_phrase_candidates is
'The weighted matches among the candidate songs, artists and themes of each phrase.';
