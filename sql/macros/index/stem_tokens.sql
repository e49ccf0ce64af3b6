create or replace macro internal.stem_tokens(folded) as list_distinct(
    list_transform(internal.title_tokens(folded), lambda token: internal.stem(token))
);
comment on macro internal.stem_tokens is 'The stemmed words of a folded title.';
