-- Hash tables, which are far smaller than an index on every key. See probe_hash_table.
-- Each Spotify URI, ISRC or MusicBrainz id maps to the most popular track that has it.
create or replace table serving.external_ids as
with _identified as (
    select
        internal.hash_key(identifiers.identifier) as key,
        coalesce(tracks.merged_into, tracks.track_id) as track_id
    from stored.track_identifiers as identifiers
    inner join main.tracks using (track_id)
),

_keyed as (
    select
        _identified.key,
        min(tracks.track_no) as track_no
    from _identified
    inner join serving.tracks using (track_id)
    group by _identified.key
)

select * from internal.build_hash_table('_keyed');  -- noqa: AM04

create index external_ids_by_bucket on serving.external_ids (bucket);

create or replace table serving.song_keys as
with _keyed as (
    select
        internal.hash_key(song_key) as key,
        track_no
    from serving.tracks
    where track_no = song_no and song_key is not null
)

select * from internal.build_hash_table('_keyed');  -- noqa: AM04

create index song_keys_by_bucket on serving.song_keys (bucket);
