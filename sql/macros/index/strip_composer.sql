-- The lambda binds `title` once; macro expansion would plan a copy for each reference.
create or replace macro internal.strip_composer(title) as list_transform([title], lambda input: if(
    contains(input, ': ') and internal.has_opus_number(input),
    regexp_replace(input, '^[^ :\d]+(?:,? [A-Z.]+)?: ([^\d]{8})', '\1'),
    input
))[1];
comment on macro internal.strip_composer is
'The title of a classical work without a prefix such as "Chopin: ".';
