-- One request's seeds, as read_seeds gives them, from URIs, track links, phrases and a title.
-- A line that is a song's very name is matched as a file's would be; any other by what it may mean.
create or replace macro internal.resolve_text_seeds(lines, title) as table (
    with _lines as materialized (
        select
            phrase_no as position,
            internal.extract_spotify_id(phrase) as spotify_id,
            regexp_replace(
                trim(phrase), '^(songs|music|something|more) (like|similar to) ', '', 'i'
            ) as line,
            line != trim(phrase) as expects_name
        from internal.enumerate_phrases(lines)
        where if(
            regexp_matches(phrase, '^(only )?(songs|tracks|hits) by ', 'i'),
            error('A seed takes no conditions in SQL: name the artist, and add a where clause.'),
            true
        )
    ),

    _named as (
        select
            position,
            regexp_extract(line, '^(.*?)\s+[-–—]\s+(.*)$', ['artist', 'name']) as parts,
            parts['name'] as name,
            [parts['artist']] as artists
        from _lines
        where spotify_id = '' and parts['artist'] != ''
    ),

    _exact as materialized (
        select * from internal.match_by_name('_named')
        where internal.has_names(lines)
    ),

    _missed as materialized (
        select * exclude (song_no, artist_no) from _exact  -- noqa: AM04
        where song_no is null
    ),

    _strict as materialized (
        select
            _exact.position,
            coalesce(_exact.song_no, respelt.song_no) as song_no,
            coalesce(_exact.artist_no, respelt.artist_no) as artist_no,
            respelt.base_key,
            respelt.artist_key,
            _exact.title_key
        from _exact
        left join internal.match_by_spelling('_missed') as respelt
            on _exact.position = respelt.position
        where internal.has_names(lines)
    ),

    _unsure as (
        select _lines.* from _lines
        anti join _strict on _lines.position = _strict.position and _strict.song_no is not null
        where _lines.spotify_id = ''
    ),

    _meant as materialized (
        select
            found.*,
            _strict.base_key,
            _strict.artist_key,
            _strict.title_key
        from internal.best_matches('_unsure') as found
        left join _strict on found.position = _strict.position
        where
            internal.has_names(lines)
            -- The strict match knows best which of two namesakes is meant.
            and (_strict.artist_no is null or found.is_artist_first is not true)
    ),

    _ids as (
        select
            position,
            internal.hash_key('spotify:track:' || spotify_id) as key
        from _lines
    ),

    _seeds as (
        select * exclude (key, artist)  -- noqa: AM04
        from internal.probe_hash_table('serving.external_ids', '_ids')
        union all by name
        select
            *,
            song_no as track_no
        from _strict
        anti join _meant using (position)
        union all by name
        select
            position,
            song_no as track_no,
            song_no,
            artist_no,
            if(song_no is null, base_key, null) as base_key,
            if(song_no is null, artist_key, null) as artist_key,
            if(song_no is null, title_key, null) as title_key,
            unnest(coalesce(word_nos, [null])) as word_no
        from _meant
        union all by name
        select * exclude (title_no) from internal.title_seeds([title])
        where title is not null
    )

    select
        0 as request_id,
        position as line_no,
        * replace (if(word_no is null, position - 1, null) as position),  -- noqa: AM04
        1::double as weight,
        map()::map (varchar, double) as features
    from _seeds
);
comment on macro table internal.resolve_text_seeds is 'Matched seeds, from free text.';
