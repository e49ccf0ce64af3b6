-- A run of words is spelt as its words' spellings, concatenated.
with _words as (select unnest(from_json($words::varchar, '["varchar"]')) as word)

select
    word,
    internal.expand_symbols(word) as folded,
    internal.normalize_spelling(folded) as spelling
from _words;
