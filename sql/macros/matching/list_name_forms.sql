-- `candidates` is the output of list_credit_names.
create or replace macro internal.list_name_forms(refs, candidates) as table (
    with _titles as (
        select
            position,
            if(
                regexp_matches(name, '^\d|[-–—/:|(\[（]|(?i:official|lyrics)'),
                list_transform(
                    internal.list_title_forms(internal.strip_file_affixes(name, credit)),
                    lambda form: internal.title_key(form)
                ),
                [title_key]
            ) as forms,
            generate_subscripts(forms, 1) as priority,
            unnest(forms) as folded
        from query_table(refs)
    )

    select
        position,
        priority,
        true as is_title,
        false as is_safe,
        folded
    from _titles
    where folded != ''
    union all
    select
        _names.position,
        _names.priority,
        false as is_title,
        _names.is_safe,
        _names.artist_key as folded
    from query_table(candidates) as _names
    -- Names are compared without their article, so a candidate that adds one is redundant.
    where
        _names.priority <= 12
        and not _names.is_placeholder
        and (_names.is_safe or _names.name not like 'the %')
);
comment on macro table internal.list_name_forms is
'The folded forms of the title and of the artists of each reference.';
