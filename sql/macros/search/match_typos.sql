-- The `names` and `songs` of which the whole query is a typo, with the same first letter. They are
-- rows of list_popular_names and search_song_candidates, and `parsed` is of parse_search_text.
-- It scans no table, so that DuckDB 2 can reuse its plan.
create or replace macro internal.match_typos(parsed, names, songs) as table (
    with _pairs as (
        select
            known.song_no,
            known.artist_no,
            known.weight,
            known.spelling,
            if(known.song_no is null, typed.artist_spelling, typed.title_spelling) as typed_spelling
        from query_table(names) as known
        cross join query_table(parsed) as typed
        union all
        select
            song.track_no as song_no,
            null as artist_no,
            song.playlist_count + 1 as weight,
            split_part(song.song_key, '|', 2) as spelling,
            typed.folded as typed_spelling
        from query_table(songs) as song
        cross join query_table(parsed) as typed
    )

    select distinct
        if(song_no is null, 'artist', 'song') as kind,
        song_no,
        artist_no,
        _pairs.weight * internal.match_weight('typo') as weight
    from _pairs
    where
        case
            when unicode(typed_spelling) = unicode(spelling)
                then internal.is_typo(typed_spelling, spelling)
        end
);
comment on macro table internal.match_typos is
'The songs and artists whose name differs from a search text by a typo.';
