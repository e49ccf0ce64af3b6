-- One row per setting that a method's file declares, so that SQL can validate a caller's settings.
create or replace table internal.method_settings as
select
    unnest($methods::varchar[]) as method,
    unnest($names::varchar[]) as name,
    unnest($minimums::double[]) as minimum,
    unnest($maximums::double[]) as maximum;
