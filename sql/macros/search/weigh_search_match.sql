-- A name match outweighs a match of word prefixes alone.
create or replace macro internal.weigh_search_match(kind, weight) as
weight * if(kind = 'prefix', 1, 10);
comment on macro internal.weigh_search_match is 'The sort key of a match of `kind` and `weight`.';
