select
    current_database() as store,
    coalesce(max(run_id), 0) + 1 as run_id
from runs;
