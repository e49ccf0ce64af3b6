-- One row per row of list_name_forms whose reference has no song in `credit_matches`: a title has a
-- `title_hash`, and a candidate artist an `artist`. All are transliterated in one pass.
create or replace macro internal.parse_name_forms(name_forms, credit_matches, letters) as table (
    with _pending_forms as materialized (
        select _forms.* from query_table(name_forms) as _forms  -- noqa: AM04
        anti join query_table(credit_matches) as matched
            on _forms.position = matched.position and matched.song_no is not null
    )

    select
        position,
        priority,
        is_safe,
        folded,
        if(is_title, internal.hash_title(latin), null) as title_hash,
        if(is_title, null, internal.parse_artist_name(latin)) as artist
    from internal.transliterate(letters, '_pending_forms')
);
comment on macro table internal.parse_name_forms is 'The comparable forms of unmatched names.';
