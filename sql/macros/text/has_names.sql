-- Where `lines` is a constant, the planner works this out, and drops the steps that it rules out.
create or replace macro internal.has_names(lines) as len(
    list_filter(lines::varchar[], lambda line: internal.extract_spotify_id(line) = '')
) > 0;
comment on macro internal.has_names is 'Whether any of some lines is no track''s URI or link.';
