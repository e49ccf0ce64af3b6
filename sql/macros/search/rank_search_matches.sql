-- `matches` has rows of match_prefixes and of phrase_matches. An artist contributes its rows of
-- `artist_songs`, the output of list_popular_songs, if no other name match outweighs it.
create or replace macro internal.rank_search_matches(matches, artist_songs, n) as table (
    with _names as (
        select
            kind,
            artist_no
        from query_table(matches)
        where kind in ('song', 'artist') and coalesce(rest, '') = ''
        qualify weight = max(weight) over ()
    ),

    _songs as (
        select
            song_no,
            kind,
            weight
        from query_table(matches)
        where song_no is not null
        union all
        select
            song_no,
            'artist' as kind,
            playlist_count + 1 as weight
        from query_table(artist_songs)
        where
            artist_no in (
                select _names.artist_no from _names
                where _names.kind = 'artist'
            )
    )

    select
        song_no as track_no,
        max(internal.weigh_search_match(kind, _songs.weight)) as weight
    from _songs
    group by song_no
    order by weight desc, track_no asc
    limit n
);
comment on macro table internal.rank_search_matches is 'The top `n` songs of `matches`.';
