-- A pseudorandom number that depends only on the run's seed and `keys`, so that a split is
-- reproducible across machines, thread counts and DuckDB versions.
create or replace macro internal.seeded_random(keys) as
md5_number(concat(getvariable('seed'), ':', keys::varchar));
