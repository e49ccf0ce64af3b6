-- The only definition of the feature scales. Each range covers nearly all tracks.
create or replace macro internal.feature_level(feature, amount) as case
    when amount is not null
        then least(1, greatest(0, case feature
            when 'tempo' then (amount - 50) / 160
            when 'loudness' then (amount + 30) / 30
            when 'duration' then amount / 600000
            when 'key' then amount / 11
            when 'time_signature' then amount / 7
            when 'popularity' then amount / 100
            else amount
        end))::float
end;
comment on macro internal.feature_level is
'A feature on a scale from 0 to 1, such as feature_level(''tempo'', 120).';
