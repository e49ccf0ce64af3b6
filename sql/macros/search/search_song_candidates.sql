-- The popular songs that may contain each of `query_words` as a prefix of a word, and those in the
-- list `respelt_nos`. A song may have several rows.
create or replace macro internal.search_song_candidates(query_words, respelt_nos) as table (
    -- Use the two rarest words' posting lists, since the rarest may be an incomplete word.
    with _rarest as (
        select min_by(song_nos, (song_count, word), 2) as lists
        from serving.search_words
        where list_contains(query_words, word)
    )

    select
        track_no,
        song_key,
        playlist_count
    from serving.tracks
    where
        track_no in (
            select unnest(list_concat(_rarest.lists[1], _rarest.lists[2][:200], respelt_nos))
            from _rarest
        )
    union all
    (
        select
            track_no,
            song_key,
            playlist_count
        from serving.tracks
        where
            track_no < 30000
            and track_no = song_no
            and contains(song_key, query_words[-1])
            and contains(song_key, query_words[1])
        order by track_no
        limit 300
    )
);
comment on macro table internal.search_song_candidates is 'The songs that a search compares.';
