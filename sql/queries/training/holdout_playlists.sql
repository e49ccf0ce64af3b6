-- The ranker's training playlists, with their tracks in order. Requests resemble personal
-- playlists, so those are sampled ahead of curated ones.
-- Requests also come from unseen users. An owner's other playlists leak the hidden tracks, and
-- would make the ranker overweight neighbours. So sessions are never sampled, and a playlist whose
-- owner has others only if too few remain: those others are then held out with it.
with _catalog as (select count(*) as playlist_count from numbered_playlists),

_owners as (
    select
        playlists.owner,
        min(playlist_id) as first_id,
        list(numbered_playlists.playlist_no) as playlist_nos
    from numbered_playlists
    inner join main.playlists using (playlist_id)
    where playlists.owner is not null
    group by playlists.owner
    -- An owner of over 5% of the catalog is not held out as a group.
    having count(*) between 2 and (select _catalog.playlist_count / 20 from _catalog)
),

_sampled as (
    select
        numbered_playlists.playlist_no,
        playlists.playlist_id,
        playlists.name,
        coalesce(_owners.first_id, playlists.playlist_id) as owner_key,
        hash(owner_key, 'practice') * if(playlists.num_followers >= 10, 4, 1)::double as sample_key
    from numbered_playlists
    inner join main.playlists using (playlist_id)
    left join _owners on playlists.owner = _owners.owner
    where playlists.num_tracks between 5 and 500 and playlists.kind != 'session'
    qualify row_number() over (partition by owner_key order by numbered_playlists.playlist_no) <= 20
    order by _owners.owner is not null, sample_key, playlists.playlist_id
    limit $max_playlists
),

_with_tracks as (
    select
        _sampled.playlist_no,
        _sampled.name,
        _sampled.owner_key,
        list(tracks.track_no order by entries.position) as track_nos
    from _sampled
    inner join main.playlist_tracks as entries on _sampled.playlist_id = entries.playlist_id
    inner join serving.tracks on entries.track_id = tracks.track_id
    group by all
)

select
    _with_tracks.playlist_no,
    _with_tracks.name,
    _with_tracks.track_nos,
    dense_rank() over (order by hash(_with_tracks.owner_key, 'fold'), _with_tracks.owner_key) - 1
        as owner_no,
    coalesce(_owners.playlist_nos, [_with_tracks.playlist_no]) as owner_playlist_nos
from _with_tracks
left join _owners on _with_tracks.owner_key = _owners.first_id
order by owner_no, _with_tracks.playlist_no;
