-- For each of `titles`, numbered from 1: one row per indexed word, and one if the title is an
-- artist's name.
create or replace macro internal.title_seeds(titles) as table (
    with _titles as (
        select
            phrase_no,
            internal.artist_key(phrase) as folded
        from internal.enumerate_phrases(titles)
    ),

    _spellings as (
        select
            phrase_no,
            unnest(list_append(internal.stem_tokens(folded), '|' || folded)) as spelling
        from _titles
    )

    select
        _spellings.phrase_no as title_no,
        title_terms.word_no,
        title_terms.artist_no
    from serving.title_terms
    inner join _spellings on title_terms.spelling = _spellings.spelling
);
comment on macro table internal.title_seeds is 'The word and artist seeds of playlist titles.';
