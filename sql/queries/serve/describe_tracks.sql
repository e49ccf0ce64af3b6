with _track_nos as (select unnest(from_json($track_nos::varchar, '["integer"]')) as track_no)

select coalesce(to_json(list(_track)), '[]') as tracks
from internal.describe_tracks('_track_nos') as _track;
