-- "Tyler, The Creator, Kali Uchis" yields itself, "Tyler, The Creator", "Tyler", and so on.
create or replace macro internal.list_comma_spans(parts) as flatten(
    list_transform(
        range(1, least(len(parts), 6) + 1),
        lambda first_no: list_transform(
            range(least(len(parts), first_no + 4), first_no - 1, -1),
            lambda last_no: {
                'name': array_to_string(parts[first_no:last_no], ', '),
                -- "Earth" is an unsafe candidate for "Earth, Wind & Fire": it needs a title match.
                'is_safe': (
                    first_no = 1 or not regexp_matches(parts[first_no], '^the |&| and ', 'i')
                )
                and not regexp_matches(coalesce(parts[last_no + 1], ''), '^the |&| and |^\d', 'i')
            }
        )
    )
);
comment on macro internal.list_comma_spans is
'Every contiguous span of `parts`, the comma-separated parts of a credit.';
