create or replace macro internal.list_credit_names(refs) as table (
    -- A library repeats its credits, so each is split and folded once.
    with _candidates as (
        select
            credit,
            unnest(internal.list_artist_candidates(credit)) as candidate
        from query_table(refs)
        group by credit
    ),

    _keyed as materialized (
        select
            credit,
            candidate.*,  -- noqa: AM04
            internal.artist_key(candidate.name) as artist_key
        from _candidates
    )

    select
        _refs.position,
        _keyed.*,  -- noqa: AM04
        internal.is_placeholder_artist(_keyed.artist_key) as is_placeholder,
        internal.hash_key(_keyed.artist_key || '|' || _refs.title_key) as key
    from query_table(refs) as _refs
    inner join _keyed on _refs.credit = _keyed.credit
);
comment on macro table internal.list_credit_names is
'One row per reference and candidate artist name in its credit.';
