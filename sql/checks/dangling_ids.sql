-- Ids that reference no row: the violations that foreign keys would prevent.
select
    'playlist_tracks.playlist_id' as foreign_key,
    playlist_id as id
from playlist_tracks anti join playlists using (playlist_id)
union all
select
    'playlist_tracks.track_id' as foreign_key,
    track_id
from playlist_tracks
anti join tracks using (track_id)
union all
select
    'audio_features.track_id' as foreign_key,
    track_id
from audio_features
anti join tracks using (track_id)
union all
select
    'mentions.track_id' as foreign_key,
    track_id
from stored.mentions
anti join tracks using (track_id)
where is_active
union all
select
    'source_facts.mention_id' as foreign_key,
    mention_id
from stored.source_facts
anti join stored.mentions using (mention_id)
union all
select
    'source_facts.source_id' as foreign_key,
    source_id
from stored.source_facts
anti join sources using (source_id)
union all
select
    'playlists.source_id' as foreign_key,
    source_id
from playlists
anti join sources using (source_id)
union all
select
    'tracks.artist_id' as foreign_key,
    artist_id
from tracks
anti join artists using (artist_id)
where artist_id is not null
union all
select
    'tracks.album_id' as foreign_key,
    album_id
from tracks
anti join albums using (album_id)
where album_id is not null
union all
select
    'track_credits.track_id' as foreign_key,
    track_id
from stored.track_credits
anti join tracks using (track_id)
union all
select
    'track_credits.artist_id' as foreign_key,
    artist_id
from stored.track_credits
anti join artists using (artist_id)
union all
select
    'playlist_ids.playlist_id' as foreign_key,
    playlist_id
from stored.playlist_ids
anti join playlists using (playlist_id)
union all
select
    'source_playlists.source_id' as foreign_key,
    source_id
from stored.source_playlists
anti join sources using (source_id)
union all
select
    'tracks.merged_into' as foreign_key,
    tracks.merged_into
from tracks
anti join tracks as target on tracks.merged_into = target.track_id and target.merged_into is null
where tracks.merged_into is not null;
