create or replace macro internal.convert_to_list(texts) as if(
    typeof(texts) = 'VARCHAR', [texts::varchar], try_cast(texts as varchar[])
);
comment on macro internal.convert_to_list is 'A list of strings, from a list or from one string.';
