create or replace macro fold_or_keep(words, original) as internal.fold_or_keep(words, original);
comment on macro fold_or_keep is 'fold_text(words), or `original` if that is empty.';
