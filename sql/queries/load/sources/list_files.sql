select
    source_id,
    name,
    fingerprint,
    reader_version
from sources
where fingerprint is not null;
