-- One row per reference with a candidate name that equals an artist_key: that artist's song of the
-- reference's title, else the artist alone. `candidates` has one row per candidate name.
create or replace macro internal.match_by_credit(candidates) as table (
    with _matches as (
        select
            position,
            priority,
            song_no,
            artist_no,
            artist != name as is_variant
        from internal.probe_hash_table('serving.song_keys', candidates)
        union all by name
        select
            _names.position,
            _names.priority,
            artists.artist_no,
            lower(artists.name) != lower(_names.name) as is_variant
        from serving.artists
        inner join query_table(candidates) as _names on artists.artist_key = _names.artist_key
        where _names.is_safe and not _names.is_placeholder
    )

    select
        position,
        unnest(arg_min(  -- noqa: AL03
            {'song_no': song_no, 'artist_no': artist_no},
            (song_no is null, priority, is_variant, song_no, artist_no)
        ))
    from _matches
    group by position
);
comment on macro table internal.match_by_credit is
'The song or artist that matches a part of each credit.';
