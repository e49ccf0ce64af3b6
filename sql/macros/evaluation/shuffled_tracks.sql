-- One row per distinct track of a playlist in `entries`, with its rank in a random order.
-- A repeated track counts once, or it could be both a seed and hidden.
create or replace macro internal.shuffled_tracks(entries) as table
    select
        playlist_id,
        track_id,
        min(position) as position,
        row_number() over (
            partition by playlist_id order by internal.seeded_random([playlist_id, track_id])
        ) as random_rank,
        count(*) over (partition by playlist_id) as length
    from query_table(entries)
    group by playlist_id, track_id;
