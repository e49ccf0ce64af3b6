-- Joins `key_table`, by its column `key`, to a hash table of models/hash_tables.sql.
create or replace macro internal.probe_hash_table(hash_table, key_table) as table (
    with _matches as (
        select
            _keys.*,
            _buckets.track_nos[list_position(_buckets.keys, _keys.key)] as track_no
        from query_table(hash_table) as _buckets
        inner join query_table(key_table) as _keys
            on _buckets.bucket = internal.get_bucket(_keys.key)
    )

    select
        _matches.*,  -- noqa: AM04
        tracks.song_no,
        tracks.artist_no,
        tracks.artist
    from serving.tracks
    inner join _matches on tracks.track_no = _matches.track_no
);
comment on macro table internal.probe_hash_table is
'The rows of `key_table` that are in `hash_table`, each with its track''s ids.';
