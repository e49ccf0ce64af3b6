-- The songs that match `query` by match_prefixes or, if none does, by match_typos. Unless either is
-- conclusive, phrase_matches adds to them.
create or replace macro internal.find_songs(query, n) as table (
    with _parsed_text as materialized (
        select
            typed.*,  -- noqa: AM04
            (
                select list(known.song_no) from serving.title_spellings as known
                where known.spelling = typed.title_spelling
            ) as respelt_nos
        from internal.parse_search_text(query) as typed
    ),

    _search_songs as materialized (
        select * from internal.search_song_candidates(
            (select _parsed_text.words from _parsed_text),
            (select _parsed_text.respelt_nos from _parsed_text)
        )
    ),

    _aliases as (
        select * from internal.list_artist_aliases()
        where spelling in (select _parsed_text.artist_spelling from _parsed_text)
    ),

    _prefix_matches as materialized (
        select * from internal.match_prefixes('_parsed_text', '_search_songs', '_aliases', n)
    ),

    _unmatched_text as materialized (
        select * from _parsed_text
        where not exists (select 1 from _prefix_matches)
    ),

    _popular_names as (
        select * from internal.list_popular_names()
        where spelling[1] in (select _unmatched_text.title_spelling[1] from _unmatched_text)
    ),

    _direct_matches as materialized (
        select * from _prefix_matches
        union all by name
        select
            *,
            true as is_conclusive
        from internal.match_typos('_unmatched_text', '_popular_names', '_search_songs')
    ),

    _fuzzy_phrases as materialized (
        select
            1 as phrase_no,
            phrase
        from _parsed_text
        where not exists (
            select 1 from _direct_matches
            where _direct_matches.is_conclusive
        )
    ),

    _search_matches as materialized (
        select * from _direct_matches
        union all by name
        select * from internal.phrase_matches('_fuzzy_phrases')
    ),

    _artist_songs as (
        select * from internal.list_popular_songs((
            select list(_search_matches.artist_no) from _search_matches
            where _search_matches.kind = 'artist'
        ))
    ),

    _top as (select * from internal.rank_search_matches('_search_matches', '_artist_songs', n))

    select
        tracks.track_no,
        tracks.track_id,
        tracks.uri,
        tracks.title,
        tracks.artist,
        tracks.playlist_count,
        _top.weight
    from serving.tracks
    inner join _top using (track_no)
);
comment on macro table internal.find_songs is 'The search behind search_tracks.';
