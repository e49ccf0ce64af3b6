select
    rewritten_playlists.playlist_id,
    source_playlists.mention_ids
from stored.source_playlists
inner join rewritten_playlists using (version_key)
order by rewritten_playlists.playlist_id;
