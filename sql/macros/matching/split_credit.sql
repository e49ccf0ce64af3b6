-- The candidate artist names within `credit`, other than itself, in order of priority.
create or replace macro internal.split_credit(credit) as list_filter(
    [
        -- A sort name, and the name of a video channel.
        {'name': regexp_replace(credit, '^([^,]+), ([^,]+)$', '\2 \1'), 'is_safe': true},
        {'name': regexp_replace(credit, '(?i:( - topic| official))$|VEVO$', ''), 'is_safe': true}
    ]
    -- Separators that few names contain. Brackets count where they hold a name in another script.
    || list_transform(
        regexp_split_to_array(
            if(
                regexp_matches(credit, '[\x{370}-\x{1dff}\x{3040}-\x{d7ff}]'),
                translate(credit, '()（）', '||||'),
                credit
            ),
            ' *[•、，；／|/\\\x00]+ *| · '
        )[:8],
        -- "AC" is an unsafe candidate for "AC/DC".
        lambda part: {'name': part, 'is_safe': strlen(part) >= 5 or not contains(credit, '/')}
    )
    || internal.list_comma_spans(regexp_split_to_array(credit, ',[ \x{a0}]*'))
    || list_transform(
        regexp_split_to_array(
            credit, '[&＆+×・()\[\]]|' || internal.get_conjunction_pattern(), 'i'
        )[:6]
        -- One name in two scripts, side by side.
        || [
            regexp_replace(credit, '^[^ -~]+ ([ -~]+)$|^([ -~]+) [^ -~]+$', '\1\2'),
            regexp_replace(credit, '^([^ -~]+) [ -~]+$|^[ -~]+ ([^ -~]+)$', '\1\2')
        ],
        lambda part: {'name': trim(part), 'is_safe': false}
    ),
    lambda candidate: candidate['name'] not in (credit, '')
);
comment on macro internal.split_credit is 'The parts and alternative forms of `credit`.';
