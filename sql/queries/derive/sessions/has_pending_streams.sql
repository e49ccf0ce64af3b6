select count(*) > 0 as has_pending_streams
from streams
anti join searched_streams using (stream_no)
where is_changed;
