-- One row per phrase that is a playlist's title ('exact'), a typo of a common one ('typo'), or
-- made wholly of words from titles ('part'). An exact title's own word comes first.
-- `titles` is the output of parse_theme_titles, and `candidates` that of theme_candidates.
create or replace macro internal.theme_matches(titles, candidates) as table (
    with _titles as (select * from query_table(titles)),

    _typed as (
        select
            phrase_no,
            whole,
            len(words) as word_count,
            unnest(words) as word
        from _titles
    ),

    _known as (
        select
            _typed.phrase_no,
            list(words.word_no order by length(words.word) desc, words.word asc) as word_nos,
            max(if(words.word = _typed.whole, words.playlist_count, null)) as titled,
            min(words.playlist_count) as rarest,
            count(*) >= any_value(_typed.word_count) - 1 as has_every_word
        from query_table(candidates) as words
        inner join _typed on words.word = _typed.word
        group by _typed.phrase_no
    )

    -- Some fifteen playlists hold a song for each that is named after it. One title may be chance.
    select
        phrase_no,
        word_nos,
        null as title,
        if(titled is null, 'part', 'exact') as fit,
        coalesce(titled, rarest) as playlist_count,
        coalesce(15 * (titled - 0.8), 0.3 * rarest)::double as weight
    from _known
    where titled is not null or has_every_word
    union all
    select
        _titles.phrase_no,
        [words.word_no] as word_nos,
        regexp_extract(words.label, '(“|mostly )([^”]*)', 2) as title,
        'typo' as fit,
        words.playlist_count,
        15 * words.playlist_count * internal.match_weight('typo') as weight
    from query_table(candidates) as words
    inner join _titles on unicode(words.word) = unicode(_titles.whole)
    where
        words.playlist_count >= 10
        and length(words.word) >= 6
        and words.word != _titles.whole
        and internal.is_typo(_titles.whole, words.word)
);
comment on macro table internal.theme_matches is 'The weighted theme matches of each phrase.';
