-- The scores of the relation `_seeds`. It fails for a Python method, or an invalid setting.
create or replace macro internal.score_checked(method_name, depth, setting_values) as table (
    with _unchecked as (
        select * from internal.score_by(
            if(
                lower(method_name) in ('best', 'als'),
                error(format(
                    '{0} needs Python: use `playrec recommend --method {0}`, or leave out '
                    || 'method for item-knn.',
                    lower(method_name)
                )),
                method_name
            ),
            depth,
            setting_values
        )
    ),

    _valid as (
        select * from internal.method_settings
        where method = replace(lower(method_name), '_', '-')
    ),

    _errors as (
        select
            max(case
                when _valid.name is null
                    then format(
                        '{} has no setting ''{}'': {}.',
                        method_name,
                        _given.key,
                        coalesce(
                            'choose from '
                            || (select string_agg(_all.name, ', ') from _valid as _all),
                            'leave it out'
                        )
                    )
                when _given.value between _valid.minimum and _valid.maximum is not true
                    then format(
                        '{} must be a number from {:g} to {:g}, got {:g}.',
                        _given.key, _valid.minimum, _valid.maximum, coalesce(_given.value, 'nan')
                    )
            end) as message
        from (
            select unnest(map_entries(setting_values::map (varchar, double)), recursive := true)
        ) as _given
        left join _valid on _given.key = _valid.name
    ),

    _checked as (
        select * from _unchecked
        where (select if(_errors.message is null, true, error(_errors.message)) from _errors)
    )

    select *  -- noqa: AM04
    from query_table(
        if(cardinality(setting_values::map (varchar, double)) = 0, '_unchecked', '_checked')
    )
);
comment on macro table internal.score_checked is 'The scores of a method that SQL requests.';
