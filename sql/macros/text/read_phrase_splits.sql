create or replace macro internal.read_phrase_splits(splits_json) as table (
    select unnest(from_json(splits_json::varchar, '[{
        "phrase_no": "integer", "cut": "varchar", "is_artist_first": "boolean",
        "typed_artist": "varchar", "typed_title": "varchar", "artist_key": "varchar",
        "title_key": "varchar", "artist_words": "varchar", "artist_spelling": "varchar",
        "title_spelling": "varchar", "bare_spelling": "varchar", "artist_keys": "varchar[]"
    }]'), max_depth := 2)
);
comment on macro table internal.read_phrase_splits is 'The rows of phrase_splits, from JSON.';
