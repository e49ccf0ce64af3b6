create or replace view artist_details as
select
    artists.artist_id,
    artists.name,
    coalesce(counts.playlist_count, id_counts.playlist_count, 0) as playlists,
    count(*) as tracks,
    arg_min(tracks.title, ranked.track_no) as top_track
from main.artists
inner join main.tracks on artists.artist_id = tracks.artist_id
left join serving.tracks as ranked on tracks.track_id = ranked.track_id
left join serving.artists as counts on [artists.artist_id] = counts.artist_ids
left join serving.shared_artist_counts as id_counts on artists.artist_id = id_counts.artist_id
where tracks.merged_into is null and not tracks.is_retired
group by artists.artist_id, artists.name, counts.playlist_count, id_counts.playlist_count;

comment on view artist_details is 'One row per artist that is the lead artist of a track.';
comment on column artist_details.artist_id is 'The artist.';
comment on column artist_details.name is 'The artist''s name.';
comment on column artist_details.playlists is
'Number of playlists with one of their tracks, at the last training.';
comment on column artist_details.tracks is 'Number of tracks with them as lead artist.';
comment on column artist_details.top_track is 'Title of their track with the most playlists.';
