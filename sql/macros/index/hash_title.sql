create or replace macro internal.hash_title(latin) as internal.hash_key(
    internal.normalize_romanization(internal.compact_words(replace(' ' || latin, ' pt ', ' part ')))
);
comment on macro internal.hash_title is 'The lookup key of a transliterated title.';
