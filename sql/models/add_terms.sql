-- `postings` has one row per id of the kind $kind, starting at $first.
insert into serving.terms by name
select
    internal.encode_term($kind, id_offset + $first) as term_no,
    $kind as kind,
    * exclude (id_offset)  -- noqa: AM04
from postings
where playlist_count > 0;
