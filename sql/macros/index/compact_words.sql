-- Equates "Rock and Rolling" with "Rock 'n' Rollin'", "Child of Mine" with "Child O' Mine", and
-- "Act II" with "Act 2".
create or replace macro internal.compact_words(folded) as regexp_replace(
    replace(replace(replace(folded || ' ', ' ii ', ' 2 '), ' iii ', ' 3 '), ' iv ', ' 4 '),
    ' (?:and|n|of|o|the)\b| |(\w\win)g\b',
    '\1',
    'g'
);
comment on macro internal.compact_words is
'Folded text without spaces, stop words or the g of a final "ing".';
