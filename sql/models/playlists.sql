-- One row per playlist, with its distinct tracks.
create or replace table serving.playlists (
    playlist_no integer using compression uncompressed,
    playlist_id integer,
    tracks integer[] using compression uncompressed
);

insert into serving.playlists from listed_playlists;

create index playlists_by_no on serving.playlists (playlist_no);
