-- One row per term of a request, with its posting list. A request is limited to `max_terms` terms:
-- title words first, then by frequency, with ties sampled evenly.
create or replace macro internal.request_terms(seeds, max_terms) as table (
    with _selected as (
        select
            request_id,
            unnest(  -- noqa: AL03
                max_by(
                    {'term_no': term_no, 'frequency': frequency},
                    -- Multiples of the golden ratio break ties evenly.
                    if(kind = 'word', 1e4, round(frequency, 2))
                    + (term_no * 0.6180339887::double % 1) / 100,
                    max_terms
                ),
                recursive := true
            )
        from internal.count_terms(seeds)
        group by request_id
    )

    select
        _selected.request_id,
        _selected.frequency,
        terms.*  -- noqa: AM04
    from serving.terms
    inner join _selected on terms.term_no = _selected.term_no
);
comment on macro table internal.request_terms is 'The posting list of each term of a request.';
