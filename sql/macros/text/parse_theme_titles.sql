create or replace macro internal.parse_theme_titles(phrases) as table (
    with _worded as (
        select
            phrase_no,
            internal.title_words(phrase[:200]) as words
        from query_table(phrases)
        where not contains(phrase, ' - ')
    )

    select
        *,
        -- The longest word is the whole title without its spaces.
        list_max(list_transform(words, lambda word: (length(word), word)))[2] as whole
    from _worded
);
comment on macro table internal.parse_theme_titles is
'The stemmed words of each phrase that may be a playlist title.';
