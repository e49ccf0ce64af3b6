-- Fuzzy matching: one row per row of match_by_name without a song_no, with the song that matches in
-- another spelling, else the artist. Favours precision over recall.
create or replace macro internal.match_by_spelling(refs) as table (
    with _credit_names as materialized (select * from internal.list_credit_names(refs)),

    _name_forms as materialized (select * from internal.list_name_forms(refs, '_credit_names')),

    _credit_matches as materialized (select * from internal.match_by_credit('_credit_names')),

    _parsed_forms as materialized (
        select *
        from internal.parse_name_forms('_name_forms', '_credit_matches', 'serving.transliterations')
    ),

    _title_rows as (select * from internal.title_candidates('_parsed_forms')),

    _joined_rows as (select * from internal.match_joined_names('_parsed_forms'))

    select * from internal.merge_spelling_matches(  -- noqa: AM04
        refs, '_credit_matches', '_parsed_forms', '_title_rows', '_joined_rows'
    )
);
comment on macro table internal.match_by_spelling is
'The song or artist that matches each reference in another spelling.';
