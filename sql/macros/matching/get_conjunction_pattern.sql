create or replace macro internal.get_conjunction_pattern() as
' (?:and|x|with|vs\.?|y|e|et|und|и|meets|presents|pres\.) ';
comment on macro internal.get_conjunction_pattern is
'The pattern of a word that joins two artists in a credit.';
