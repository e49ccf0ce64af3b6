create or replace macro internal.parse_search_text(search_text) as table (
    with _folded as (
        select
            input.phrase,
            internal.fold_or_keep(input.phrase, input.phrase) as folded,
            internal.expand_symbols(input.phrase) as artist_words
        from (select search_text::varchar as phrase) as input
    )

    select
        phrase,
        folded,
        string_split(folded, ' ') as words,
        internal.normalize_spelling(folded) as title_spelling,
        internal.normalize_spelling(artist_words) as artist_spelling
    from _folded
);
comment on macro table internal.parse_search_text is
'One row: the normalized forms of `search_text`.';
