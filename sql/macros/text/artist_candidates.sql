-- One row per artist whose `artist_key` a split has, and one per name variant that resembles a
-- split's `typed_spelling`. `splits` is the output of phrase_splits.
create or replace macro internal.artist_candidates(splits) as table (
    select  -- noqa: AM07
        artist_no,
        name,
        entry_count,
        artist_key
    from serving.artists
    where artist_key in (select unnest(typed.artist_keys) from query_table(splits) as typed)
    union all by name
    select
        known.artist_no,
        known.name,
        known.entry_count,
        known.share,
        known.spelling,
        known.is_distinctive,
        typed.artist_spelling as typed_spelling
    from serving.artist_spellings as known
    inner join (select distinct artist_spelling from query_table(splits)) as typed  -- noqa: ST05
        on
            known.initial = unicode(typed.artist_spelling)
            -- is_typo implies these bounds, which are far cheaper to test.
            and length(known.spelling) >= length(typed.artist_spelling) - 2
            and length(known.spelling) <= length(typed.artist_spelling) + 2
    where jaro_similarity(known.spelling, typed.artist_spelling, 0.85) > 0
);
comment on macro table internal.artist_candidates is 'The artists that each phrase might name.';
