create or replace macro title_words(title) as internal.title_words(title);
comment on macro title_words is
'The stemmed words and emoji under which a playlist title is indexed.';
