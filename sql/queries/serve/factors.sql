select
    number,
    confidence,
    length,
    step,
    steps
from serving.factors
where kind = getvariable('kind');
