-- The original form of discounted cumulative gain, in which ranks 1 and 2 are not discounted.
create or replace macro internal.original_dcg(ranks) as
list_sum(list_transform(ranks, lambda _rank: 1 / log2(greatest(_rank, 2))));
