-- The private macros that playrec installed under a name that is not in $names. All of playrec's
-- macros have a comment. One without a comment, or a scorer, may be the user's.
select distinct
    if(function_type = 'macro', 'macro', 'macro table') as kind,
    function_name as name
from duckdb_functions()
where
    database_name = current_database()
    and schema_name = 'internal'
    and comment is not null
    and not starts_with(function_name, 'score_')
    and not list_contains($names, function_name);
