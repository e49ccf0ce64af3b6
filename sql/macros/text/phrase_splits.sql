-- One row per way to cut a phrase into an artist and a title, either of which may be empty.
-- `cut` says where: at a 'dash', at the word 'by', at a 'space', or nowhere ('whole').
create or replace macro internal.phrase_splits(phrases) as table (
    with _phrases as (
        select
            phrase_no,
            internal.strip_video_tags(phrase[:200]) as phrase
        from query_table(phrases)
    ),

    _tokens as (
        select
            phrase_no,
            regexp_extract_all(
                replace(regexp_replace(phrase, ' [–—|] ', ' - ', 'g'), ' ft ', ' feat '),
                '[^\s\x{a0}\x{3000}_–—-]+-?|-'
            ) as tokens,
            list_contains(tokens[2:-2], '-') as has_dash
        from _phrases
    ),

    _places as (
        select
            *,
            unnest(range(len(tokens) + 1)) as place
        from _tokens
    ),

    _halves as (
        select
            phrase_no,
            case
                when place = len(tokens) then 'whole'
                when place = 0 then null
                when tokens[place] = '-' then 'dash'
                when has_dash then null
                when lower(tokens[place]) = 'by' and place > 1 then 'by'
                else 'space'
            end as cut,
            array_to_string(tokens[:place - (cut in ('dash', 'by'))::integer], ' ') as joined,
            if(cut = 'whole', replace(joined, ' - ', ' '), joined) as head,
            coalesce(array_to_string(tokens[place + 1:], ' '), '') as tail,
            unnest([true, false]) as is_artist_first
        from _places
        where cut is not null
    ),

    _sides as (
        select
            phrase_no,
            cut,
            is_artist_first,
            if(is_artist_first, head, tail) as typed_artist,
            if(is_artist_first, tail, head) as typed_title
        from _halves
        where not (cut = 'by' and is_artist_first)
    ),

    _keyed as (
        select
            *,
            internal.artist_key(typed_artist) as artist_key,
            internal.title_key(typed_title) as title_key,
            internal.expand_symbols(typed_artist) as artist_words,
            internal.fold_text(internal.strip_subtitle(typed_title)) as bare_words
        from _sides
    )

    select
        *,
        -- The whole credit, and its first artist.
        [
            artist_key,
            if(
                cut in ('dash', 'by'),
                regexp_replace(lower(typed_artist), '(,|/| (&|x|feat\.?|ft\.) ).*', ''),
                null
            )
        ] as artist_keys,
        internal.normalize_spelling(artist_words) as artist_spelling,
        internal.normalize_spelling(title_key) as title_spelling,
        internal.normalize_spelling(bare_words) as bare_spelling
    from _keyed
);
comment on macro table internal.phrase_splits is
'The ways to read each phrase as an artist and a title.';
