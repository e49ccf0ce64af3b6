-- Discounted cumulative gain of hits at these ranks, which start at 1.
create or replace macro internal.dcg(ranks) as
coalesce(list_sum(list_transform(ranks, lambda _rank: 1 / log2(_rank + 1))), 0);
