-- The weight factor of a match, by match type.
create or replace macro internal.match_weight(fit) as case fit
    when 'exact' then 1
    when 'respelt' then 0.4
    when 'bare' then 0.1
    when 'typo' then 0.04
    when 'part' then 0.005
end::double;
comment on macro internal.match_weight is 'The weight, up to 1, of the match type `fit`.';
