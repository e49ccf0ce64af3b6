insert into stored.source_playlists by name
select
    columns(*),
    internal.version_key(source_id, source_position, name) as version_key,
    'playlist' as kind
from staged_playlists;
