-- A separate schema, which loading and training preserve.
create schema if not exists language;

create or replace table language.model as
select
    $name::varchar as name,
    $revision::varchar as revision,
    $network::blob as network,
    $tokenizer::varchar as tokenizer;
comment on table language.model is 'The sentence model, which embeds free-text requests.';
comment on column language.model.name is 'Its name on the model hub, or that of its directory.';
comment on column language.model.revision is 'Its commit on the model hub.';
comment on column language.model.network is 'The ONNX file.';
comment on column language.model.tokenizer is 'The text of tokenizer.json.';

create or replace table language.themes (
    label varchar, playlist_count integer, vector tinyint[], music float[]
);
comment on table language.themes is
'The targets of semantic search: titles, their words, genres and moods.';
comment on column language.themes.label is 'The theme, as fold_text gives it.';
comment on column language.themes.playlist_count is 'How many playlists have it as their title.';
comment on column language.themes.vector is
'Its text embedding. Empty if the model cannot encode it.';
comment on column language.themes.music is 'The embedding of its playlists'' tracks.';
