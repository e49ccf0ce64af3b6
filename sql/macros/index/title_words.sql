create or replace macro internal.title_words(title) as internal.stem_tokens(
    internal.fold_text(title)
);
comment on macro internal.title_words is
'The stemmed words under which a playlist title is indexed.';
