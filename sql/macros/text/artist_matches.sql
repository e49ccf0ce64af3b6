-- One row per matching artist and split. `rest` is the text beside the artist's name, such as a
-- title that the catalog lacks. `candidates` is the output of artist_candidates.
create or replace macro internal.artist_matches(splits, candidates) as table (
    with _splits as (
        select * from query_table(splits)
        where
            typed_artist != ''
            and not (cut = 'dash' and internal.is_placeholder_artist(artist_key))
    ),

    _keys as (
        select
            _splits.*,
            unnest(artist_keys) as lookup_key
        from _splits
    ),

    _found as (
        select
            typed.phrase_no,
            typed.cut,
            typed.is_artist_first,
            typed.typed_title,
            artists.artist_no,
            artists.name,
            artists.entry_count,
            1 as share,
            if(typed.lookup_key = typed.artist_key, 'exact', 'part') as fit,
            false as is_distinctive,
            false as is_famous
        from query_table(candidates) as artists
        inner join _keys as typed on artists.artist_key = typed.lookup_key
        union all
        select
            typed.phrase_no,
            typed.cut,
            typed.is_artist_first,
            typed.typed_title,
            known.artist_no,
            known.name,
            known.entry_count,
            known.share,
            if(known.spelling = typed.artist_spelling, 'respelt', 'typo') as fit,
            known.is_distinctive,
            known.artist_no < 1000 as is_famous
        from query_table(candidates) as known
        inner join _splits as typed on known.typed_spelling = typed.artist_spelling
        where
            known.spelling = typed.artist_spelling
            -- No title confirms this reading, and a newcomer's name is often one key from an
            -- older one: the shorter the name, the better known it must be.
            or (
                known.share = 1
                and known.artist_no < case
                    when length(known.spelling) >= 11 then 15000
                    when length(known.spelling) >= 8 then 1000
                    else 200
                end
                and internal.is_typo(typed.artist_spelling, known.spelling)
            )
    )

    select
        phrase_no,
        artist_no,
        name as artist,
        cut,
        is_artist_first,
        fit,
        is_distinctive,
        typed_title as rest,
        (entry_count + 1) * share * internal.match_weight(fit) * case
            when cut = 'whole' then 1
            when cut = 'dash' then if(is_artist_first, 10, 0.1)
            when cut = 'by' then 0.1
            else 0.02
        end as weight
    from _found
    where
        case cut
            -- "Baking a cake" does not name the band.
            when 'space' then is_distinctive and fit != 'typo'
            -- After a dash stands a title, as a rule, and many titles are also some band's name.
            when 'dash' then is_artist_first or (is_famous and fit != 'typo')
            else true
        end
);
comment on macro table internal.artist_matches is 'The weighted artist matches of each phrase.';
