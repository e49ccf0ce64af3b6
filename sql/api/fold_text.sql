create or replace macro fold_text(words) as internal.fold_text(words);
comment on macro fold_text is
'Normalized text for matching: lower case, no punctuation or Latin accents.';
