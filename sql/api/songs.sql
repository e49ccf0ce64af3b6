create or replace view songs as
with measured as (
    select
        tracks.song_no,
        arg_min(columns(audio_features.* exclude (track_id)), tracks.track_no)
    from main.audio_features
    inner join serving.tracks using (track_id)
    group by tracks.song_no
)

select
    tracks.track_id,
    tracks.artist,
    tracks.title,
    coalesce(terms.playlist_count, 0) as playlists,
    list_transform(string_split(tracks.genres, ','), lambda genre: trim(genre)) as genres,
    tracks.year,
    tracks.is_clean,
    tracks.uri,
    coalesce(measured.acousticness, estimated.acousticness) as acousticness,
    coalesce(measured.danceability, estimated.danceability) as danceability,
    coalesce(measured.energy, estimated.energy) as energy,
    coalesce(measured.instrumentalness, estimated.instrumentalness) as instrumentalness,
    coalesce(measured.liveness, estimated.liveness) as liveness,
    coalesce(measured.loudness, estimated.loudness) as loudness,
    coalesce(measured.mode, estimated.mode) as mode,
    coalesce(measured.speechiness, estimated.speechiness) as speechiness,
    coalesce(measured.tempo, estimated.tempo) as tempo,
    coalesce(measured.valence, estimated.valence) as valence,
    coalesce(
        if(measured.acousticness is null, estimated.acousticness, null),
        if(measured.danceability is null, estimated.danceability, null),
        if(measured.energy is null, estimated.energy, null),
        if(measured.instrumentalness is null, estimated.instrumentalness, null),
        if(measured.liveness is null, estimated.liveness, null),
        if(measured.loudness is null, estimated.loudness, null),
        if(measured.mode is null, estimated.mode, null),
        if(measured.speechiness is null, estimated.speechiness, null),
        if(measured.tempo is null, estimated.tempo, null),
        if(measured.valence is null, estimated.valence, null)
    ) is not null as is_estimated
from serving.tracks
left join serving.terms on internal.encode_term('song', tracks.track_no) = terms.term_no
left join measured on tracks.track_no = measured.song_no
left join estimated_features as estimated on tracks.track_id = estimated.track_id
where tracks.track_no = tracks.song_no;

comment on view songs is 'One row per song, with its genres, year and audio features.';
comment on column songs.track_id is 'The song''s most played recording.';
comment on column songs.artist is 'Its lead artist.';
comment on column songs.title is 'Its title.';
comment on column songs.playlists is 'How many playlists and sessions hold any of its recordings.';
comment on column songs.genres is 'Its own genres, else its artist''s, in lower case.';
comment on column songs.year is 'The year of its earliest recording.';
comment on column songs.is_clean is 'Whether that recording is known not to be explicit.';
comment on column songs.uri is 'That recording''s Spotify URI.';
comment on column songs.acousticness is 'From 0 to 1.';
comment on column songs.danceability is 'From 0 to 1.';
comment on column songs.energy is 'From 0 to 1.';
comment on column songs.instrumentalness is 'From 0 to 1.';
comment on column songs.liveness is 'From 0 to 1.';
comment on column songs.loudness is 'In dB.';
comment on column songs.mode is
'1 for a major key and 0 for a minor one; an estimate is the chance of major.';
comment on column songs.speechiness is 'From 0 to 1.';
comment on column songs.tempo is 'In beats a minute.';
comment on column songs.valence is 'From 0 to 1.';
comment on column songs.is_estimated is 'Whether any of these audio features is an estimate.';
