-- The rows of rerank, each with a reason that can be checked against the playlists: the count
-- of the seed's term that has the track as its strongest neighbour.
-- `term_rows` names serving.neighbours, or a copy of its rows for the terms of `seeds`.
-- Counts are of songs, under any of their ids, and say "at least" where they come from a sample.
create or replace macro internal.explain_list(seeds, ranked_list, term_rows, nouns) as table (
    with _neighbours as (
        select
            _terms.request_id,
            _terms.kind,
            neighbours.term_no,
            neighbours.label,
            neighbours.is_sampled,
            neighbours.playlist_count,
            unnest(neighbours.song_nos) as song_no,
            unnest(neighbours.shared_counts) as shared_count
        from query_table(term_rows) as neighbours
        inner join internal.count_terms(seeds) as _terms using (term_no)
    ),

    _links as (
        select
            request_id,
            song_no,
            max({
                -- A song or a word is more specific than an artist.
                'strength': (shared_count - 0.9) / sqrt(playlist_count + 1)
                * if(kind = 'artist', 0.01, 1),
                'term_no': term_no,
                'shared_count': shared_count,
                'is_sampled': is_sampled,
                'label': label
            }) as link
        from _neighbours
        semi join query_table(ranked_list) using (request_id, song_no)
        where shared_count > 0 or kind = 'artist'
        group by request_id, song_no
    )

    select
        _tracks.*,  -- noqa: AM04
        case
            when
                link['term_no'] = internal.encode_term('artist', _tracks.artist_no)
                or _tracks.is_by_seed_artist and coalesce(link['shared_count'], 0) < 2
                then 'more from ' || _tracks.artist
            when link['shared_count'] = 0 then 'chosen by genre, to go ' || link['label']
            else concat_ws(
                ' ',
                if(_tracks.is_fallback and link is null, 'popular:', null),
                internal.format_playlist_count(
                    coalesce(link['shared_count'], _tracks.playlist_count),
                    link['is_sampled'],
                    nouns
                ),
                link['label']
            )
        end || coalesce('; ' || nullif(_tracks.method_reason, ''), '') as reason
    from query_table(ranked_list) as _tracks
    left join _links using (request_id, song_no)
);
comment on macro table internal.explain_list is 'The rows of `ranked_list`, each with its reason.';
