create or replace macro internal.has_opus_number(title) as regexp_matches(
    title, '\b(?:[Oo]p(?:us|\.)? ?|(?:BWV|HWV|TWV|WWV|KV|RV|WoO)\.? ?|[KDSL]\. ?|Hob\. ?[IVX]+:)\d'
);
comment on macro internal.has_opus_number is
'Whether a title identifies a classical work by its number, such as "Op. 9" or "BWV 147".';
