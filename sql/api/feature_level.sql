create or replace macro feature_level(feature, amount) as internal.feature_level(feature, amount);
comment on macro feature_level is
'A feature on a scale from 0 to 1, such as feature_level(''tempo'', 120).';
