truncate stored.library_songs;

insert into stored.library_songs by name
select columns(*) from staged_songs
order by item_id;
