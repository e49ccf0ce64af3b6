-- Adds staged_sources. One that is read again keeps its name, its date and its load order.
insert into sources by name
select columns(*) from staged_sources
on conflict do update set
    fingerprint = excluded.fingerprint,
    reader_version = excluded.reader_version;

update sources set path_hashes = staged_sources.path_hashes
from staged_sources
where sources.source_id = staged_sources.source_id and sources.path_hashes is null;
