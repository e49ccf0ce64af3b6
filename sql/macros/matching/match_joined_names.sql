-- `parsed_forms` is the output of parse_name_forms.
create or replace macro internal.match_joined_names(parsed_forms) as table (
    select
        _parsed.position,
        _parsed.priority,
        names.artist_no
    from serving.artist_names as names
    inner join query_table(parsed_forms) as _parsed
        on names.joined_key = internal.hash_key(_parsed.artist['joined'])
    -- No title confirms this match, and short names collide.
    where _parsed.is_safe and strlen(_parsed.artist['joined']) >= 7
);
comment on macro table internal.match_joined_names is
'The artists that match each reference in another script or with other spacing.';
