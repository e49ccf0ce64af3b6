-- Create the catalog's tables.
-- There are no foreign keys, which in DuckDB forbid most updates of the referenced rows, and no
-- key on playlist_tracks, whose index would not fit in memory. sql/checks replaces both.
create table playrec_version (version_num varchar primary key);

create table sources (
    source_id integer primary key,
    name varchar not null,
    is_demo boolean not null,
    loaded_at timestamp not null,
    fingerprint varchar
);

create table playlists (
    playlist_id integer primary key,
    source_id integer not null,
    source_position integer,
    external_id varchar,
    owner varchar,
    name varchar,
    description varchar,
    collaborative boolean,
    modified_at timestamp,
    num_followers integer,
    num_edits integer,
    num_tracks integer,
    num_albums integer,
    num_artists integer,
    duration_ms bigint
);

create table playlist_tracks (
    playlist_id integer not null,
    position integer not null,
    track_id integer not null
);

create table tracks (
    track_id integer primary key,
    uri varchar,
    title varchar,
    artist_id integer,
    album_id integer,
    song_key varchar,
    duration_ms integer,
    explicit boolean,
    year integer,
    genres varchar[],
    isrc varchar,
    popularity integer
);

create table artists (
    artist_id integer primary key,
    uri varchar,
    name varchar,
    artist_key varchar,
    popularity integer,
    genres varchar[]
);

create table albums (album_id integer primary key, uri varchar, name varchar, artist_id integer);

create table audio_features (
    track_id integer primary key,
    acousticness double,
    danceability double,
    energy double,
    instrumentalness double,
    key integer,
    liveness double,
    loudness double,
    mode integer,
    speechiness double,
    tempo double,
    time_signature integer,
    valence double
);

create table source_tracks as
select
    0 as source_id,
    track_id,
    columns('^(explicit|year|genres|isrc|popularity)$'),
    columns(audio_features.* exclude (track_id))
from tracks
inner join audio_features using (track_id);

create table rejected_rows (
    source_id integer not null,
    place varchar not null,
    field varchar,
    reason varchar not null,
    content varchar
);

create table last_ids (
    source_id integer not null,
    playlist_id integer not null,
    track_id integer not null,
    artist_id integer not null,
    album_id integer not null
);
insert into last_ids values (0, 0, 0, 0, 0);

create table models (
    name varchar primary key,
    settings varchar,
    trained_at timestamp,
    seconds double
);
