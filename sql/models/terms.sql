-- The inverted index: one row per term, with its posting list and weights in thousandths.
-- Uncompressed, since a request reads scattered rows and each would decompress a whole block.
create or replace table serving.terms (
    term_no integer using compression uncompressed,
    kind enum('song', 'artist', 'word') using compression uncompressed,
    playlist_count integer using compression uncompressed,
    is_sampled boolean using compression uncompressed,
    playlist_nos integer[] using compression uncompressed,
    strengths smallint[] using compression uncompressed
);
