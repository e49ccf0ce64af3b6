-- The checkpoint frees these tables' blocks for the next fold. Otherwise the file would hold both.
drop table serving.terms;
drop table serving.factors;
checkpoint;
