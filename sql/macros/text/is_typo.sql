-- Edit distance 1, or 2 in a long name. Names that differ only in digits are distinct, and so are
-- short words with another first or last letter: "Lover" is not a typo of "Love".
create or replace macro internal.is_typo(typed, known) as case
    when abs(length(typed) - length(known)) > 2 or length(known) < 5 then false
    when jaro_similarity(typed, known) < 0.8 then false
    when translate(typed, '0123456789', '') = translate(known, '0123456789', '') then false
    when length(known) < 8 and (typed[1] != known[1] or typed[-1] != known[-1]) then false
    else damerau_levenshtein(typed, known) <= if(length(known) < 13, 1, 2)
end;
comment on macro internal.is_typo is 'Whether `typed` is a typo of `known`.';
