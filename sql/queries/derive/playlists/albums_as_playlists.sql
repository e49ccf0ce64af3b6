-- Sets `kind` to 'album' for each playlist of several tracks that is a saved album:
--   * one album has nine tenths of its entries, or
--   * it has four entries or more, and one artist is credited on all of them, or
--   * one artist is credited on half of them, and its name has the form "Artist – Album", which
--     Spotify gave to a playlist made from an album.
-- The first entries rule nearly every playlist out, which spares reading the rest.
create temporary table saved_albums as
with first_entries as materialized (
    select
        playlist_id,
        track_id
    from playlist_tracks
    where position < 3
),

album_candidates as materialized (
    select
        first_entries.playlist_id,
        tracks.album_id
    from first_entries
    inner join tracks using (track_id)
    where tracks.album_id is not null
    group by first_entries.playlist_id, tracks.album_id
    having count(*) > 1
),

repeated_artists as (
    select
        first_entries.playlist_id,
        track_credits.artist_id,
        count(*) as entry_count
    from first_entries
    inner join stored.track_credits using (track_id)
    group by first_entries.playlist_id, track_credits.artist_id
    having count(*) > 1
),

artist_candidates as materialized (
    select
        playlist_id,
        repeated_artists.artist_id,
        playlists.num_tracks * if(contains(playlists.name, ' – '), 0.5, 1) as min_entry_count
    from repeated_artists
    inner join playlists using (playlist_id)
    where
        playlists.kind != 'session'
        and (
            (repeated_artists.entry_count = 3 and playlists.num_tracks >= 4)
            or contains(playlists.name, ' – ')
        )
),

-- Materialized, or the optimizer pairs each candidate with every track of its artist first.
artist_entries as materialized (
    select
        playlist_id,
        playlist_tracks.track_id,
        artist_candidates.artist_id
    from playlist_tracks
    inner join artist_candidates using (playlist_id)
),

artist_counts as materialized (
    select
        artist_entries.playlist_id,
        artist_id,
        count(*) as entry_count
    from artist_entries
    inner join stored.track_credits using (track_id, artist_id)
    group by artist_entries.playlist_id, artist_id
    having min(track_id) != max(track_id)
)

select playlist_id
from artist_counts
inner join artist_candidates using (playlist_id, artist_id)
where artist_counts.entry_count >= artist_candidates.min_entry_count
union all
select playlist_id
from playlist_tracks
inner join album_candidates using (playlist_id)
inner join tracks using (track_id, album_id)
inner join playlists using (playlist_id)
group by playlist_id, playlists.num_tracks
having min(track_id) != max(track_id) and count(*) >= 0.9 * playlists.num_tracks;

update playlists set kind = if(kind = 'album', 'playlist', 'album')
where kind != 'session' and (kind = 'album') != (playlist_id in (from saved_albums));
