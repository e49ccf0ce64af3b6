create or replace table serving.ranker as
select $trees::varchar as trees;

comment on table serving.ranker is 'One row: the boosted trees that rank the candidates of best.';
comment on column serving.ranker.trees is
'The model, in LightGBM''s text format; null if training data was insufficient.';
