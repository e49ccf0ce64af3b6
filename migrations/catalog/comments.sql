-- The comments on the catalog's public tables, applied after every migration.
comment on table sources is 'One row per loaded file.';
comment on column sources.source_id is 'The source''s id.';
comment on column sources.name is 'The file''s name when it was first loaded.';
comment on column sources.is_demo is 'Whether it is part of the demo, which a real load removes.';
comment on column sources.loaded_at is 'When it was first loaded, in UTC.';
comment on column sources.fingerprint is 'Tells the same content under any name or compression.';
comment on column sources.describes_only is 'Whether its tracks stay only while others have them.';
comment on column sources.load_order is 'Where sources disagree, the one with the highest wins.';
comment on column sources.reader_version is 'A hash of the code that read the file.';
comment on column sources.path_hashes is 'A hash of each component of the file''s path.';

comment on table playlists is 'One row per playlist, saved album or listening session.';
comment on column playlists.playlist_id is 'The playlist''s id, which a newer export of it keeps.';
comment on column playlists.source_id is 'The source of this version of it.';
comment on column playlists.source_position is 'Its place among that source''s playlists, from 0.';
comment on column playlists.external_id is 'Its id in the source, such as the MPD''s pid.';
comment on column playlists.owner is 'Whose it is, where the source says.';
comment on column playlists.name is 'Its title.';
comment on column playlists.description is 'Its description.';
comment on column playlists.collaborative is 'Whether several people may edit it.';
comment on column playlists.modified_at is 'When it was last changed, in UTC.';
comment on column playlists.num_followers is 'How many people follow it.';
comment on column playlists.num_edits is 'Editing sessions, as the source counts them.';
comment on column playlists.num_tracks is 'Its entries in playlist_tracks.';
comment on column playlists.num_albums is 'Distinct albums, as the source counts them.';
comment on column playlists.num_artists is 'Distinct artists, as the source counts them.';
comment on column playlists.duration_ms is 'Its length in milliseconds, as its source says.';
comment on column playlists.kind is 'playlist, album (saved as a playlist) or session.';
comment on column playlists.weight is 'How much it counts in training; 1 unless you change it.';

comment on table playlist_tracks is
'One row per entry of a playlist. A playlist may repeat a track.';
comment on column playlist_tracks.playlist_id is 'The playlist.';
comment on column playlist_tracks.position is 'The place in the playlist, from 0.';
comment on column playlist_tracks.track_id is 'The track.';

comment on table tracks is
'One row per Spotify track or, where no id is known, per artist and title.';
comment on column tracks.track_id is 'The track''s id, never changed or reused.';
comment on column tracks.uri is 'Its Spotify URI; null for a track known only by name.';
comment on column tracks.title is 'Its title; null for a track known only by URI.';
comment on column tracks.artist_id is 'Its lead artist.';
comment on column tracks.album_id is 'Its album.';
comment on column tracks.song_key is 'song_key(artist, title), shared by all releases of a song.';
comment on column tracks.duration_ms is 'Its length in milliseconds.';
comment on column tracks.explicit is 'Whether the lyrics are explicit.';
comment on column tracks.year is 'The year of release.';
comment on column tracks.genres is 'Genres, in lower case.';
comment on column tracks.isrc is 'The International Standard Recording Code.';
comment on column tracks.popularity is 'Spotify''s popularity, 0 to 100.';
comment on column tracks.merged_into is 'The track that it proved to be, which took its entries.';
comment on column tracks.is_retired is 'Whether the row stays only so that a saved id leads to it.';

comment on table artists is 'One row per Spotify artist or, where no id is known, per name.';
comment on column artists.artist_id is 'The artist''s id, never changed or reused.';
comment on column artists.uri is 'The artist''s Spotify URI.';
comment on column artists.name is 'The artist''s name.';
comment on column artists.artist_key is 'artist_key(name): the name as it is compared.';
comment on column artists.popularity is 'Spotify''s popularity, 0 to 100.';
comment on column artists.genres is 'The artist''s genres, in lower case.';
comment on column artists.is_retired is
'Whether the row stays only so that a saved id leads to it.';

comment on table albums is
'One row per Spotify album or, where no id is known, per artist and title.';
comment on column albums.album_id is 'The album''s id, never changed or reused.';
comment on column albums.uri is 'Its Spotify URI.';
comment on column albums.name is 'Its title.';
comment on column albums.artist_id is 'The lead artist of the first of its tracks to be loaded.';
comment on column albums.is_retired is 'Whether the row stays only so that a saved id leads to it.';

comment on table audio_features is
'One row per track with any audio feature. Any of them may be null.';
comment on column audio_features.track_id is 'The track.';
comment on column audio_features.acousticness is 'Confidence that the track is acoustic, 0 to 1.';
comment on column audio_features.danceability is 'How well it suits dancing, 0 to 1.';
comment on column audio_features.energy is 'How intense and active it is, 0 to 1.';
comment on column audio_features.instrumentalness is 'Confidence that it has no vocals, 0 to 1.';
comment on column audio_features.key is 'Pitch class: 0 is C, 1 is C sharp, 11 is B.';
comment on column audio_features.liveness is
'Confidence that it was played to an audience, 0 to 1.';
comment on column audio_features.loudness is 'Mean loudness in decibels, about -60 to 0.';
comment on column audio_features.mode is '1 for major, 0 for minor.';
comment on column audio_features.speechiness is 'How much of it is spoken, 0 to 1.';
comment on column audio_features.tempo is 'Beats per minute.';
comment on column audio_features.time_signature is 'Beats per bar.';
comment on column audio_features.valence is 'How cheerful it sounds, 0 to 1.';

comment on table rejected_rows is 'One row per row or value of a source that was not loaded.';
comment on column rejected_rows.source_id is 'The source.';
comment on column rejected_rows.place is 'Where in the file, such as ''row 12''.';
comment on column rejected_rows.field is
'The one value that was left out; null if the whole row was.';
comment on column rejected_rows.reason is 'Why it was left out.';
comment on column rejected_rows.content is 'The row or value as the file has it.';

comment on table last_ids is
'A single row of the highest ids ever given, so that none is given twice.';
comment on column last_ids.source_id is 'The highest source_id so far.';
comment on column last_ids.playlist_id is 'The highest playlist_id so far.';
comment on column last_ids.track_id is 'The highest track_id so far.';
comment on column last_ids.artist_id is 'The highest artist_id so far.';
comment on column last_ids.album_id is 'The highest album_id so far.';

comment on table models is 'One row per trained model. Empty until `playrec train` has run.';
comment on column models.name is 'The model, named after its table.';
comment on column models.settings is 'The settings that it was trained with, as JSON.';
comment on column models.trained_at is 'When it was trained.';
comment on column models.seconds is 'How long training took.';

comment on table stored.track_credits is
'One row per artist credited on a track, by its sources or in its title.';
comment on column stored.track_credits.track_id is 'The track.';
comment on column stored.track_credits.position is
'The place in the credits: 0 for the lead artist.';
comment on column stored.track_credits.artist_id is 'The artist.';

comment on table stored.track_identifiers is
'One row per outside id of a track, which may have any number of them.';
comment on column stored.track_identifiers.track_id is 'The track.';
comment on column stored.track_identifiers.kind is 'spotify, musicbrainz or isrc.';
comment on column stored.track_identifiers.identifier is
'A Spotify URI, a MusicBrainz recording id or an ISRC.';

comment on table stored.library_songs is
'One row per song of the music server, as of the last `playrec library sync`.';
comment on column stored.library_songs.item_id is 'The server''s id of the song.';
comment on column stored.library_songs.title is 'Its title.';
comment on column stored.library_songs.artist is 'Its artists, as the server displays them.';
comment on column stored.library_songs.artists is 'Its artists'' names, the lead first.';
comment on column stored.library_songs.artist_item_id is 'The server''s id of its lead artist.';
comment on column stored.library_songs.album is 'Its album''s title.';
comment on column stored.library_songs.album_item_id is 'The server''s id of its album.';
comment on column stored.library_songs.genres is 'Its genre tags.';
comment on column stored.library_songs.year is 'The year of release.';
comment on column stored.library_songs.duration_ms is 'Its length in milliseconds.';
comment on column stored.library_songs.isrc is 'The International Standard Recording Code.';
comment on column stored.library_songs.mbid is 'Its MusicBrainz recording id.';
comment on column stored.library_songs.play_count is 'How often the synced user has played it.';
comment on column stored.library_songs.is_starred is 'Whether that user has starred it.';
comment on column stored.library_songs.last_played_at is 'When that user last played it, in UTC.';

comment on table playrec_version is 'Marks the file as a playrec catalog.';
comment on column playrec_version.version_num is 'The last migration applied.';
