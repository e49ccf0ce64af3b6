-- One row per request, with every metric of its list. docs/evaluation.md defines them.
create view list_metrics as
with hidden_tracks as (
    select
        request_id,
        unnest(hidden_ids) as track_id
    from requests
),

hidden as (
    select
        request_id,
        list(distinct item_id) as item_ids,
        list(distinct artist_id) as artist_ids,
        count(distinct item_id) filter (where playlist_count > 0) as reachable_count
    from hidden_tracks
    inner join track_stats using (track_id)
    group by request_id
),

ranked as (
    select
        request_id,
        unnest(track_ids) as track_id,
        generate_subscripts(track_ids, 1) as rank
    from lists
),

labelled as (
    select
        ranked.request_id,
        ranked.rank,
        track_stats.artist_id,
        track_stats.playlist_count,
        list_contains(hidden.item_ids, track_stats.item_id) as is_hit,
        ranked.rank <= len(hidden.item_ids) as is_top_r
    from ranked
    inner join hidden on ranked.request_id = hidden.request_id
    inner join track_stats on ranked.track_id = track_stats.track_id
),

list_stats as (
    select
        request_id,
        list(rank order by rank) filter (where is_hit) as hit_ranks,
        count_if(is_hit and is_top_r) as top_r_hits,
        list(distinct artist_id) filter (where is_top_r and artist_id is not null) as top_r_artists,
        avg(playlist_count) as popularity,
        count(distinct artist_id) as artists
    from labelled
    group by request_id
),

counts as (
    select
        requests.request_id,
        requests.list_length,
        hidden.reachable_count,
        list_stats.popularity,
        len(hidden.item_ids) as hidden_count,
        coalesce(list_stats.hit_ranks, []) as hit_ranks,
        coalesce(list_stats.top_r_hits, 0) as top_r_hits,
        coalesce(list_stats.artists, 0) as artists,
        len(list_intersect(coalesce(list_stats.top_r_artists, []), hidden.artist_ids))
            as shared_artists,
        lists.filled / greatest(len(lists.track_ids), 1) as filled,
        len(lists.pool_ids) as pool_size,
        if(lists.pool_ids is null, null, len(list_intersect(lists.pool_ids, requests.hidden_ids)))
            as pool_hits
    from requests
    inner join lists on requests.request_id = lists.request_id
    inner join hidden on requests.request_id = hidden.request_id
    left join list_stats on requests.request_id = list_stats.request_id
)

select
    request_id,
    top_r_hits / hidden_count as r_precision,
    (top_r_hits + 0.25 * shared_artists) / hidden_count as r_precision_artist,
    internal.dcg(hit_ranks)
    / internal.dcg(generate_series(1, least(hidden_count, list_length))) as ndcg,
    if(hit_ranks[1] <= 500, (hit_ranks[1] - 1) // 10, 51) as clicks,
    len(hit_ranks) as hits,
    least(hits, 1) as hit_rate,
    hits / hidden_count as recall,
    coalesce(internal.original_dcg(hit_ranks) / internal.original_dcg(generate_series(1, hits)), 0)
        as own_ndcg,
    (recall + own_ndcg) / 2 as overall,
    pool_hits / hidden_count as possible_accuracy,
    pool_size,
    reachable_count / hidden_count as reachable,
    popularity,
    artists,
    filled
from counts;
