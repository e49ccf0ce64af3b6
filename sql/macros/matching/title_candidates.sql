-- `parsed_forms` is the output of parse_name_forms.
create or replace macro internal.title_candidates(parsed_forms) as table (
    with _titled as materialized (
        select
            _parsed.position,
            _parsed.folded,
            title_keys.song_no,
            title_keys.artist_no,
            title_keys.is_dominant,
            _parsed.priority = 1 and title_keys.is_full_title as is_full_title
        from serving.title_keys
        inner join query_table(parsed_forms) as _parsed on title_keys.key = _parsed.title_hash
        -- Two titles that differ in their subtitles are different songs.
        where _parsed.priority = 1 or title_keys.is_full_title
    )

    select
        _titled.*,
        names.joined,
        names.spelling,
        names.words,
        names.uses_other_script,
        names.is_alphabetic
    from serving.artist_names as names
    inner join _titled on names.artist_no = _titled.artist_no
);
comment on macro table internal.title_candidates is
'The songs that have a form of each reference''s title, with the forms of their artists'' names.';
