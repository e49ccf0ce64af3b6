-- The few songs that each phrase is worth comparing with. `splits` is as phrase_splits gives it.
create or replace macro internal.song_candidates(splits) as table (
    with _splits as (select * from query_table(splits)),

    _words as (
        select
            phrase_no,
            unnest(list_distinct(string_split(title_key, ' '))) as word
        from _splits
        where cut = 'whole' and not is_artist_first
    ),

    _lists as (
        select
            _words.phrase_no,
            search_words.song_nos[:1000] as song_nos,
            -- Whole numbers add up the same in any order.
            round(100 * ln(1e7 / search_words.song_count))::integer as rarity,
            -- A common word's list is cut short, so a song cannot be required to be on it.
            sum(if(search_words.song_count <= 1000, rarity, 0))
                over (partition by _words.phrase_no)
            ::integer as whole_rarity
        from serving.search_words
        inner join _words on search_words.word = _words.word
    ),

    _uses as (
        select
            * exclude (song_nos),
            unnest(song_nos) as song_no
        from _lists
    ),

    _shared as (
        select
            phrase_no,
            song_no,
            sum(_uses.rarity) as rarity
        from _uses
        group by phrase_no, song_no, whole_rarity
        having sum(_uses.rarity)::integer * 5 >= 2 * whole_rarity
    ),

    _candidates as materialized (
        select
            phrase_no,
            -- Those that share the rarest words and, among equals, the best known.
            unnest(max_by(song_no, rarity::double * 1e8 - song_no, 30)) as song_no
        from _shared
        group by phrase_no
        union all
        select
            _splits.phrase_no,
            known.song_no
        from serving.title_spellings as known
        inner join _splits
            on
                known.initial = unicode(_splits.title_spelling)
                -- A similarity of 0.9 implies these bounds, which are far cheaper to test.
                and 10 * strlen(known.spelling) >= 7 * strlen(_splits.title_spelling)
                and 7 * strlen(known.spelling) <= 10 * strlen(_splits.title_spelling)
        where jaro_similarity(known.spelling, _splits.title_spelling, 0.9) > 0
    )

    select
        _candidates.phrase_no,
        tracks.song_no,
        tracks.artist_no,
        tracks.artist,
        tracks.title,
        tracks.song_key,
        tracks.playlist_count
    from serving.tracks
    inner join _candidates on tracks.track_no = _candidates.song_no
);
comment on macro table internal.song_candidates is 'The songs that each phrase might name.';
