create or replace macro internal.is_distinctive_title(folded) as if(
    internal.is_alphabetic(folded),
    length(folded) >= 16 and contains(folded, ' '),
    length(folded) >= 2
);
comment on macro internal.is_distinctive_title is
'Whether a folded title is long enough that two unrelated songs seldom share it.';
