-- The last step of match_by_spelling. It scans no table, so a prepared statement reuses its plan.
create or replace macro internal.merge_spelling_matches(
    refs, credit_matches, parsed_forms, title_rows, joined_rows
) as table (
    with _by_credit as materialized (
        select
            _refs.*,  -- noqa: AM04
            matched.song_no,
            matched.artist_no
        from query_table(refs) as _refs
        left join query_table(credit_matches) as matched
            on _refs.position = matched.position
    ),

    _unmatched as materialized (
        select * from _by_credit
        where song_no is null
    )

    select
        _by_credit.position,
        coalesce(found.song_no, _by_credit.song_no) as song_no,
        coalesce(found.artist_no, _by_credit.artist_no) as artist_no,
        -- Lets the re-ranker exclude the seed's song even if the catalog spells it differently.
        if(_by_credit.has_artist, internal.hash_key(internal.base_title(_by_credit.name)), null)
            as base_key,
        internal.artist_key(_by_credit.credit) as artist_key
    from _by_credit
    left join internal.match_by_title('_unmatched', parsed_forms, title_rows, joined_rows) as found
        on _by_credit.position = found.position
);
comment on macro table internal.merge_spelling_matches is
'The match of each reference by its credit or by its title.';
