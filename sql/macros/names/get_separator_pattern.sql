create or replace macro internal.get_separator_pattern() as (
    ' *[,;、] *(?:(?:&|and) )?| (?:[&+/x×]|(?i:and|with|vs\.?)) '
    || '| [(\[]?(?i:featuring |(?:feat|ft)(?:\. ?| ))'
);
comment on macro internal.get_separator_pattern is
'A pattern for the separators of names in a credit.';
