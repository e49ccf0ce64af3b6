-- A title, and the forms in which another source may give it: without its subtitle, or as only its
-- subtitle where that is in another script. A suffix that marks another recording or another part,
-- such as "(Live)" or "(Part 2)", is no subtitle.
create or replace macro internal.list_title_forms(title) as list_transform(
    [internal.strip_composer(title)],
    lambda full_title: case
        when
            not regexp_matches(full_title, '[(\[（]| [-–—/] ')
            or regexp_matches(
                full_title,
                '(?i)(?:[(\[（]| [-–—/] ).*(?:\d|mix|\b(?:live|rmx|edit|ver|version|acoustic|demo'
                || '|unplugged|instrumental|karaoke|recorded|sessions?|vivo|dub|vip|rework|slowed'
                || '|sped|reprise|interlude|intro|outro|skit|part|pt|i[iv]+)\b)'
            )
            then [full_title]
        else [
            full_title,
            regexp_replace(full_title, '[(（][^)）]*[)）]|\[[^\]]*\]| [-–—/] .*', ' ', 'g'),
            if(
                regexp_matches(full_title, '[\x{370}-\x{1dff}\x{3040}-\x{d7ff}]'),
                regexp_extract(full_title, '(?:[(（]| [-–—/] )([^()（）]+)[)）]?$', 1),
                ''
            )
        ]
    end
)[1];
comment on macro internal.list_title_forms is
'A title, followed by its shorter forms, some of which may be empty.';
