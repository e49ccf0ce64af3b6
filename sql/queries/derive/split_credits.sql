-- Separators that no single act has in its name.
create or replace temporary macro certain_separators() as '(?i) [(\[]?(feat|ft|featuring)[. ]|;';

-- Reads each `credit` as names: a row for each, with the text up to it and the separator after it.
-- "Earth, Wind & Fire & The Emotions" is cut at every separator, and pieces are then put together
-- again where they spell an act. `acts` has the columns of known_acts.
create or replace temporary macro split_credits(credits, acts) as table (
    -- Names and separators alternate. No name starts with "Jr", "000" or "His".
    with _cut as materialized (
        select
            credit,
            string_split(
                regexp_replace(
                    regexp_replace(
                        credit, internal.get_separator_pattern(), chr(31) || '\0' || chr(31), 'g'
                    ),
                    '\x1f( ?(?:[,&+]|and) ?)\x1f((?i:jr|sr|inc|the creator|sons|his|her|\d00)\b)',
                    '\1\2',
                    'g'
                ),
                chr(31)
            )[:49] as tokens
        from query_table(credits)
    ),

    _starts as (
        select
            credit,
            tokens,
            unnest(range(1, len(tokens) + 1, 2)) as opens
        from _cut
    ),

    -- Runs of up to four pieces, from token `opens` to token `closes`.
    _runs as materialized (
        select
            credit,
            opens,
            unnest(range(opens, least(opens + 6, len(tokens)) + 1, 2)) as closes,
            tokens
        from _starts
    ),

    _named as materialized (
        select
            credit,
            opens,
            closes,
            trim(array_to_string(tokens[opens:closes], '')) as name,
            trim(array_to_string(tokens[:closes], '')) as text_so_far,
            tokens[closes + 1] as next_separator
        from _runs
    ),

    _keyed as materialized (
        select
            * replace (if(contains(name, '('), name, rtrim(name, ' )]')) as name),
            internal.artist_key(name) as artist_key
        from _named
        where name != ''
    ),

    _counted as materialized (
        select
            _keyed.*,
            coalesce(_acts.songs, 0) as songs,
            coalesce(_acts.has_uri, false) as has_uri
        from _keyed
        left join query_table(acts) as _acts on _keyed.artist_key = _acts.artist_key
    ),

    -- A run is one act if it has an id, or more songs than any part of it has. Three bare
    -- words, as in "Blood, Sweat & Tears", are one unless each is known.
    _wholes as materialized (
        select
            run.credit,
            run.opens,
            run.closes
        from _counted as run
        inner join _counted as part
            on
                run.credit = part.credit and run.opens <= part.opens and run.closes >= part.closes
                and run.closes - run.opens > part.closes - part.opens
        where run.songs > 0
        group by run.credit, run.opens, run.closes, run.name, run.songs, run.has_uri
        having
            run.has_uri
            or not regexp_matches(run.name, certain_separators()) and (
                run.songs > max(part.songs)
                or min(part.songs) filter (where part.opens = part.closes) = 0
                and regexp_matches(run.name, '^\w+(, \w+)+,? (&|and) \w+$')
            )
    )

    select
        _counted.* exclude (opens, closes, has_uri),
        _counted.opens // 2 as place
    from _counted
    anti join _wholes as wider
        on
            _counted.credit = wider.credit
            and _counted.opens >= wider.opens and _counted.closes <= wider.closes
            and _counted.closes - _counted.opens < wider.closes - wider.opens
    where
        _counted.opens = _counted.closes
        or (_counted.credit, _counted.opens, _counted.closes) in (
            select (_wholes.credit, _wholes.opens, _wholes.closes) from _wholes
        )
);
