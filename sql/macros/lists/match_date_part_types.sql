-- The linter cannot parse the overloads of a macro.
create or replace macro internal.match_date_part_types  -- noqa: LT01
(first_part double, second_part bigint) as true,  -- noqa: PRS
(first_part bigint, second_part double) as false,
(first_part bigint, second_part bigint) as false,
(first_part double, second_part double) as false;
comment on macro internal.match_date_part_types is 'Whether the types are double and bigint.';
