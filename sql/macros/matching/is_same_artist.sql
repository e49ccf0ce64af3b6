-- Compares two outputs of parse_artist_name, given that both artists have a song of the same title.
-- The literals are in the form of normalize_romanization: "jr" is "ir".
create or replace macro internal.is_same_artist(name, other) as case
    when
        name['joined'] = other['joined']
        or name['spelling'] = other['spelling']
        or name['words'] = other['words']
        then name['spelling'] != ''
    -- Early exit: every case below needs a shared word or a similar spelling.
    when
        not contains(other['words'], split_part(name['words'], ' ', 1))
        and not contains(name['words'], split_part(other['words'], ' ', 1))
        and right(name['spelling'], 3) != right(other['spelling'], 3)
        then false
    when
        regexp_matches(
            name['words'] || ' ' || other['words'], '\b(?:tribute|karaoke|covers?|stile|ir|i$)\b'
        )
        then false
    when strlen(other['spelling']) >= 8 and internal.is_typo(name['spelling'], other['spelling'])
        then true
    -- The family name first.
    when regexp_replace(name['words'], '^(\w+) (\w+)$', '\2 \1') = other['words'] then true
    -- A band and its leader, or one of two who share a credit.
    when
        contains(' and ' || other['words'] || ' and ', ' and ' || name['words'] || ' and ')
        or (contains(name['words'], ' ') and starts_with(other['words'], name['words'] || ' '))
        or (contains(other['words'], ' ') and starts_with(name['words'], other['words'] || ' '))
        then true
    when
        split_part(name['words'], ' ', -1) != split_part(other['words'], ' ', -1)
        or strlen(split_part(name['words'], ' ', -1)) < 4
        then false
    -- The same family name: alone, after initials, or after the same first name.
    else
        not contains(name['words'], ' ')
        or (strpos(name['words'], ' ') <= 3 and name['words'][1] = other['words'][1])
        or split_part(name['words'], ' ', 1) = split_part(other['words'], ' ', 1)
end;
comment on macro internal.is_same_artist is
'Whether two names that share a song title are spellings of one artist.';
