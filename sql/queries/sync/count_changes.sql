-- How staged_songs differs from the stored library.
select
    count(*) filter (where previous.item_id is null) as added,
    count(*) filter (where previous.item_id = staged.item_id and previous != staged) as changed,
    count(*) filter (where staged.item_id is null) as removed,
    count(previous.item_id) as previous_count
from stored.library_songs as previous
full join staged_songs as staged on previous.item_id = staged.item_id;
