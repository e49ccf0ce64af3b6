-- Candidates are in order of priority. One that is not `is_safe` requires a title match.
create or replace macro internal.list_artist_candidates(credit) as list_transform(
    flatten(list_transform(
        regexp_split_to_array(credit, ';| [(\[]?(?:(?:feat|ft)(?:\. ?| )|featuring )', 'i')[:12],
        lambda part: [{'name': part, 'is_safe': true}]
        -- Most names have nothing to split. The inner lambda compiles its patterns only if called.
        || if(
            regexp_matches(
                part, '(?i)[^\w .'']|vevo$| official$|' || internal.get_conjunction_pattern()
            ),
            list_transform([part], lambda input: internal.split_credit(input))[1],
            []
        )
        || [{'name': if(part ilike 'the %', part[5:], 'the ' || part), 'is_safe': false}]
    ))[:40],
    lambda candidate, idx: struct_insert(candidate, priority := idx)
);
comment on macro internal.list_artist_candidates is 'The candidate artist names in `credit`.';
