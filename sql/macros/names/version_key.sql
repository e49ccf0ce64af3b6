create or replace macro internal.version_key(source_id, source_position, playlist_name) as (
    internal.stable_hash(concat_ws('|', source_id, source_position, playlist_name))
);
comment on macro internal.version_key is
'Identifies a playlist of a source, also after the file has been read again.';
