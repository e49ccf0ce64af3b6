-- One row per term with ALS factors, quantized to one byte each: factor = steps[i] * step.
create or replace table serving.factors as
select
    kind::enum('song', 'artist', 'word') as kind,
    number,
    confidence,
    length,
    step,
    steps
from fitted;
