-- Lets query_table pick a CTE at bind time, so that the other CTEs are never planned. query_table
-- rejects a subquery or a column, which a caller may pass for any argument. So the condition is
-- read from a type: date_part is a double for a constant 'epoch', and a bigint for 'year'.
create or replace macro internal.is_constant_true(condition) as internal.match_date_part_types(
    date_part(case when condition then 'epoch' else 'year' end, date '2000-01-01'),
    date_part(case when condition then 'year' else 'epoch' end, date '2000-01-01')
);
comment on macro internal.is_constant_true is 'Whether `condition` is a constant, and true.';
