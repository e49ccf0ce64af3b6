-- The rows of `texts`, each with its column `folded` in Latin letters as `latin`.
-- `characters` names the table of models/transliterations.sql.
create or replace macro internal.transliterate(characters, texts) as table (
    with _non_ascii as (
        select distinct folded from query_table(texts)
        where strlen(folded) != length(folded)
    ),

    _positions as (
        select
            folded,
            unnest(range(1, length(folded) + 1)) as letter_index,
            unnest(string_split(folded, '')) as letter
        from _non_ascii
    ),

    _transliterated as (
        select
            _positions.folded,
            string_agg(
                coalesce(_characters.latin, _positions.letter), '' order by _positions.letter_index
            ) as latin
        from _positions
        left join query_table(characters) as _characters
            on unicode(_positions.letter) = _characters.code_point
        group by _positions.folded
    )

    select
        _texts.*,  -- noqa: AM04
        coalesce(_transliterated.latin, _texts.folded) as latin
    from query_table(texts) as _texts
    left join _transliterated on _texts.folded = _transliterated.folded
);
comment on macro table internal.transliterate is 'Folded texts, each also in Latin letters.';
