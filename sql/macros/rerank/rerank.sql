-- The row of `tracks` for each listed track: songs deduplicated, each artist capped and spaced out,
-- and the parts interleaved by weighted round-robin. Fallback tracks and genre outliers come last.
-- Each step sorts groups into lists, which at this size takes half the time of a window.
-- It scans no table, so that DuckDB 2 can reuse its plan.
create or replace macro internal.rerank(seeds, scores, tracks, constraints) as table (
    with _titles as (
        select
            request_id,
            n,
            per_artist,
            list_sort(list({
                'is_genre_outlier': is_genre_outlier,
                'is_fallback': is_fallback,
                'cost': cost,
                'part': part,
                'track_no': track_no,
                'artist': coalesce(artist_no, -1 - track_no),
                'share': share,
                'is_by_seed_artist': is_by_seed_artist,
                'score': score,
                'reason': reason
            })) as versions
        from internal.filter_candidates(seeds, scores, tracks, constraints)
        group by request_id, n, per_artist, work_key
    ),

    _versions as (
        select
            * exclude (versions),
            list_transform(versions, lambda version: version['artist']) as artists,
            generate_subscripts(versions, 1) as idx,
            unnest(versions) as song
        from _titles
    ),

    -- Keep each artist's best version of a title, and penalize other artists' as likely covers.
    _capped as (
        select
            request_id,
            n,
            per_artist,
            unnest(min(
                struct_update(song, cost := song['cost'] + if(idx > 1, 2, 0)), per_artist
            )) as song
        from _versions
        where list_position(artists, song['artist']) = idx
        group by request_id, n, per_artist, song['artist']
    ),

    _parts as (
        select
            request_id,
            n,
            per_artist,
            min(song, 3 * n + 10) as songs,
            generate_subscripts(songs, 1) as part_rank,
            unnest(songs) as candidate
        from _capped
        group by request_id, n, per_artist, song['part']
    ),

    _queues as (
        select
            request_id,
            n,
            min({
                'is_genre_outlier': candidate['is_genre_outlier'],
                'is_fallback': candidate['is_fallback'],
                'slot': (part_rank - 0.5) / candidate['share'],
                'cost': candidate['cost'],
                'track_no': candidate['track_no'],
                'is_by_seed_artist': candidate['is_by_seed_artist'],
                'score': candidate['score'],
                'reason': candidate['reason']
            }, per_artist) as queue
        from _parts
        group by request_id, n, candidate['artist']
    ),

    -- Space an artist's songs at least 3.5 slots apart.
    _spaced as (
        select
            request_id,
            n,
            unnest(list_transform(queue, lambda entry, idx: struct_update(
                entry,
                slot := list_max(list_transform(
                    queue[:idx],
                    lambda earlier, earlier_idx: earlier['slot'] + 3.5 * (idx - earlier_idx)
                ))
            ))) as entry
        from _queues
    ),

    _ranked as (
        select
            request_id,
            min(entry, n) as top_entries,
            generate_subscripts(top_entries, 1) as rank,
            unnest(top_entries) as song
        from _spaced
        group by request_id
    )

    select
        request_id,
        rank,
        _track.*,  -- noqa: AM04
        song['score'] as score,
        song['reason'] as method_reason,
        song['is_fallback'] as is_fallback,
        song['is_by_seed_artist'] as is_by_seed_artist
    from query_table(tracks) as _track
    inner join _ranked on _track.track_no = _ranked.song['track_no']
);
comment on macro table internal.rerank is 'Selects and orders the tracks of a list.';
