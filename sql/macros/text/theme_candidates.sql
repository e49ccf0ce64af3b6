-- The words that resemble a word of `titles`, the output of parse_theme_titles. Both equality and
-- is_typo imply this similarity.
create or replace macro internal.theme_candidates(titles) as table (
    with _typed as (select unnest(words) as word from query_table(titles))

    select
        known.word_no,
        known.word,
        known.label,
        known.playlist_count
    from serving.words as known
    semi join _typed
        on
            unicode(known.word) = unicode(_typed.word)
            and jaro_similarity(_typed.word, known.word) >= 0.8
);
comment on macro table internal.theme_candidates is 'The title words that each phrase might name.';
