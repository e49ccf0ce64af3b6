-- `latin` is a folded, transliterated name. `joined` makes "1,000 Kites" equal "1000 Kites", and
-- `spelling` makes "The Jackson 5" equal "Jackson Five".
create or replace macro internal.parse_artist_name(latin) as {
    'joined': replace(latin, ' ', ''),
    'spelling': internal.normalize_spelling(latin),
    'words': internal.normalize_romanization(if(starts_with(latin, 'the '), latin[5:], latin))
};
comment on macro internal.parse_artist_name is
'The normalized forms by which two artist names are compared.';
