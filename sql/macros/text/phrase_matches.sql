-- One row per match of a phrase: a 'song', an 'artist' or a 'theme'. `phrases` names a relation
-- (phrase_no, phrase). A weight approximates a playlist count. An entity that matches in two ways
-- has two rows.
create or replace macro internal.phrase_matches(phrases) as table (
    with _phrase_splits as materialized (select * from internal.phrase_splits(phrases)),

    _phrase_titles as materialized (select * from internal.parse_theme_titles(phrases)),

    _phrase_songs as (select * from internal.song_candidates('_phrase_splits')),

    _phrase_artists as materialized (select * from internal.artist_candidates('_phrase_splits')),

    _phrase_themes as materialized (select * from internal.theme_candidates('_phrase_titles'))

    select * from internal.score_phrase_candidates(  -- noqa: AM04
        '_phrase_splits', '_phrase_titles', '_phrase_songs', '_phrase_artists', '_phrase_themes'
    )
);
comment on macro table internal.phrase_matches is 'The weighted matches of each phrase.';
