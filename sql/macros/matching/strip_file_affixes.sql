-- A file's name begins with a track number, and a video's title with the artist.
-- The lambda defers compiling the patterns until a row needs them.
create or replace macro internal.strip_file_affixes(title, credit) as list_transform(
    [title],
    lambda input: internal.strip_video_tags(regexp_replace(
        if(
            replace(lower(split_part(input, ' - ', 1)), ' ', '')
            = regexp_replace(lower(credit), ' - topic$|vevo$| ', '', 'g'),
            regexp_replace(input, '^.*? - ', ''),
            input
        ),
        '^(?:\d\d?[.)]|\d\d -|0\d) ',
        ''
    ))
)[1];
comment on macro internal.strip_file_affixes is
'`title` without a leading track number or artist, or video tags.';
