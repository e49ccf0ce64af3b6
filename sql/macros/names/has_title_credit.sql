create or replace macro internal.has_title_credit(title) as (
    regexp_matches(lower(title), '\b(feat|ft|featuring|with|w/)') is true
);
comment on macro internal.has_title_credit is 'Whether `title` may credit a featured artist.';
