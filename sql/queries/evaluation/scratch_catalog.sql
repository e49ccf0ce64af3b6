-- Copies the training set into the empty catalog `scratch`. To prevent leakage, it omits tracks
-- that occur only in hidden entries, and each playlist's stored totals (albums, artists, edits and
-- duration).
insert into scratch.playlist_tracks by name
select
    playlist_id,
    position,
    track_id
from training_entries
order by playlist_id, position;

insert into scratch.playlists by name
with counted as (
    select
        playlist_id,
        count(*) as num_tracks
    from scratch.playlist_tracks
    group by playlist_id
)

select
    playlists.playlist_id,
    playlists.source_id,
    playlists.kind,
    playlists.weight,
    playlists.name,
    playlists.description,
    playlists.collaborative,
    playlists.modified_at,
    playlists.num_followers,
    counted.num_tracks
from source.playlists
inner join counted on playlists.playlist_id = counted.playlist_id
order by playlists.playlist_id;

insert into scratch.tracks by name
select columns(*) from source.tracks
where track_id in (select playlist_tracks.track_id from scratch.playlist_tracks)
order by track_id;

insert into scratch.audio_features by name
select columns(*) from source.audio_features
where track_id in (select tracks.track_id from scratch.tracks)
order by track_id;

insert into scratch.stored.track_identifiers by name
select columns(*) from source.stored.track_identifiers
where track_id in (select tracks.track_id from scratch.tracks)
order by track_id;

insert into scratch.stored.track_credits by name
select columns(*) from source.stored.track_credits
where track_id in (select tracks.track_id from scratch.tracks)
order by track_id, position;

insert into scratch.artists by name
select columns(*) from source.artists
where
    artist_id in (select tracks.artist_id from scratch.tracks)
    or artist_id in (select track_credits.artist_id from scratch.stored.track_credits)
order by artist_id;

-- An album's artist comes from whichever track was loaded first, which may be a hidden one.
insert into scratch.albums by name
select
    album_id,
    uri,
    name
from source.albums
where album_id in (select tracks.album_id from scratch.tracks)
order by album_id;

insert into scratch.sources by name
select
    source_id,
    name,
    is_demo,
    loaded_at
from source.sources;
