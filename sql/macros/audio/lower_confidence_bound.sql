-- Ranks a measured song above an estimated song of equal fit.
create or replace macro internal.lower_confidence_bound(fit, uncertainty) as (
    fit - 0.5 * uncertainty
);
comment on macro internal.lower_confidence_bound is
'The lower confidence bound of a mood fit: fit - 0.5 * uncertainty.';
