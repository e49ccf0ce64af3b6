-- The top `n` of `songs` that the query names, or in which each query word is a prefix of a word,
-- and all of `aliases`. `parsed` is the output of parse_search_text, with the `respelt_nos` of the
-- songs that have its title_spelling. If a row `is_conclusive`, phrase_matches is unnecessary.
create or replace macro internal.match_prefixes(parsed, songs, aliases, n) as table (
    with _songs as (
        select
            track_no,
            playlist_count,
            split_part(song_key, '|', 1) as artist_key,
            split_part(song_key, '|', 2) as title_key,
            ' ' || replace(song_key, '|', ' ') as padded_key
        from query_table(songs)
        group by track_no, playlist_count, song_key
    ),

    _compared as (
        select
            _songs.track_no,
            _songs.playlist_count,
            typed.folded in (
                concat(_songs.artist_key, ' ', _songs.title_key),
                concat(_songs.title_key, ' ', _songs.artist_key),
                concat(_songs.title_key, ' by ', _songs.artist_key)
            ) as is_full_name,
            -- The factors are those of song_matches.
            case
                when is_full_name then 200
                when typed.folded = _songs.title_key then 1
                when list_contains(typed.respelt_nos, _songs.track_no)
                    then internal.match_weight('respelt')
            end as name_factor,
            list_bool_and(list_transform(
                typed.words, lambda word: contains(_songs.padded_key, ' ' || word)
            )) as has_prefixes
        from _songs
        cross join query_table(parsed) as typed
    )

    (
        select
            if(name_factor is null, 'prefix', 'song') as kind,
            track_no as song_no,
            null as artist_no,
            (playlist_count + 1) * coalesce(name_factor, 1) as weight,
            bool_or(is_full_name or track_no < 30000) over () as is_conclusive
        from _compared
        where has_prefixes or name_factor is not null
        order by internal.weigh_search_match(kind, weight) desc, song_no asc
        limit n
    )
    union all
    select
        'artist' as kind,
        null as song_no,
        artist_no,
        weight,
        is_popular as is_conclusive
    from query_table(aliases)
);
comment on macro table internal.match_prefixes is
'The songs and artists that match a search text without fuzzy matching.';
