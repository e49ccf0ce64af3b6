-- Replaces the sessions of the changed streams. They are dated by day, and ordered by time.
create temporary table replaced_sessions as
select version_key
from stored.source_playlists
anti join streams
    on
        source_playlists.source_id = streams.source_id
        and source_playlists.listener = streams.listener
        and not streams.is_changed
where listener is not null;

update stored.playlist_ids set is_current = false
where version_key in (from replaced_sessions);

delete from stored.source_playlists
where version_key in (from replaced_sessions);

insert into stored.source_playlists by name
with sessions as (
    select
        arg_min(source_id, (start_ms, song)) as source_id,
        arg_min(listener, (start_ms, song)) as listener,
        min(start_ms) as first_ms,
        bit_xor(song) as content_hash,
        arg_min(song, (start_ms, song)) as first_song,
        list(mention_id order by start_ms, song) as mention_ids
    from session_entries
    group by session
)

select
    source_id,
    listener,
    (row_number() over (partition by source_id order by first_ms, content_hash, listener))::integer
    - 1 as source_position,
    internal.stable_hash(concat_ws('|', listener, first_ms, first_song)) as version_key,
    date_trunc('day', epoch_ms(first_ms)) as modified_at,
    len(mention_ids) as num_tracks,
    'session' as kind,
    mention_ids
from sessions;
