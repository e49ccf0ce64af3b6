-- fold_text, after replacing the symbols that represent letters, as in "P!nk" and "2Pac".
create or replace macro internal.expand_symbols(name) as internal.fold_text(
    regexp_replace(regexp_replace(name, '(\w)!(\w)', '\1i\2'), '^2([A-Za-z]{3})', 'tu\1')
);
comment on macro internal.expand_symbols is
'A folded artist name, with stylized symbols replaced by letters.';
