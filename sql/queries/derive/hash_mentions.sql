-- Creates mention_hashes: each active mention with a hash in place of each text. Integers join ten
-- times as fast, so later steps read a text only for a row that they write.
create temporary table mention_hashes as
select
    mention_id,
    rank,
    -- Orders the mentions of one entity: those with a URI first, then by rank.
    rank + if(uri is null, first_row_without_uri(), 0) as row_no,
    hash_text(uri) as uri_hash,
    hash_text(title) as title_hash,
    hash_text(title_key) as title_key_hash,
    hash_text(artist) as artist_hash,
    hash_text(artist_key) as artist_key_hash,
    hash_text(artist_uri) as artist_uri_hash,
    hash_text(album) as album_hash,
    hash_text(lower(album)) as album_key_hash,
    hash_text(album_uri) as album_uri_hash,
    credit is null or credit = artist as is_lead_certain,
    is_joint,
    explicit_mark,
    duration_ms,
    track_id as previous_id
from stored.mentions
where is_active;
