create or replace macro internal.stem(word) as regexp_replace(
    word, '^(.{3,}?)(ing|in|s+|z+)$', '\1'
);
comment on macro internal.stem is 'A word without its suffix, so that "vibes" equals "vibezz".';
