create or replace macro internal.if_else(test, if_true, if_false) as (
    case when test then if_true else if_false end
);
comment on macro internal.if_else is
'Replaces if() in stored macros, which a DuckDB 1.5 client must be able to run.';
