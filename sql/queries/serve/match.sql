with _keys as (select unnest(from_json($keys::varchar, '["bigint"]')) as key)

select
    key,
    song_no,
    artist_no
from internal.probe_hash_table('serving.song_keys', '_keys');
