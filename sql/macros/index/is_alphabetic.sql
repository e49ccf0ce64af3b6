-- Latin, Greek and Cyrillic end at U+058F, with Armenian. For the scripts above it, a
-- transliteration by character seldom gives the spelling that people use.
create or replace macro internal.is_alphabetic(folded) as unicode(folded) < 1424;
comment on macro internal.is_alphabetic is
'Whether folded text begins in a script that transliterates letter by letter.';
