-- The full title without spaces is also a token, so that "road trip" matches "Roadtrip!".
create or replace macro internal.title_tokens(folded) as regexp_extract_all(
    list_transform([folded], lambda title: title || ' ' || replace(title, ' ', ''))[1],
    '[\x{2190}-\x{2bff}\x{1f000}-\x{1faff}]|[^ \x{2190}-\x{2bff}\x{1f000}-\x{1faff}]{2,}'
);
comment on macro internal.title_tokens is 'The words and emoji of a playlist''s folded title.';
