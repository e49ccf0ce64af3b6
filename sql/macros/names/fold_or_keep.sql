-- Preserves a name that is all punctuation, such as "!!!".
-- Uses a list because nullif would evaluate fold_text twice.
create or replace macro internal.fold_or_keep(words, original) as list_filter(
    [internal.fold_text(words), trim(original)], lambda spelling: spelling != ''
)[1];
comment on macro internal.fold_or_keep is 'fold_text(words), or `original` if that is empty.';
