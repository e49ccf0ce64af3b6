-- One row per term, with its nearest songs as parallel lists. `costs` holds -ln(relevance), and
-- `distances` the penalty for being far from the term's artist, both in sixteenths.
-- The lists are in descending order of the score that selected them, which is probability
-- * exp(-0.6 * distance), so a prefix is the list that a lower limit would keep.
-- A request fetches scattered rows, so no column may use a compression that decodes many other rows
-- for each. Bit-packed lists are read as fast as uncompressed ones.
create or replace table serving.neighbours (
    term_no integer using compression uncompressed,
    playlist_count integer using compression uncompressed,
    is_sampled boolean using compression uncompressed,
    -- How a reason refers to the term's playlists, such as "with Africa".
    label varchar using compression uncompressed,
    song_nos integer[] using compression bitpacking,
    costs utinyint[] using compression bitpacking,
    distances utinyint[] using compression bitpacking,
    shared_counts smallint[] using compression bitpacking
);

-- One row per artist, with the nearest artists as parallel lists, in descending order of score.
create or replace table serving.artist_neighbours (
    artist_no integer,
    artist_nos integer[],
    scores float[],
    shared_counts smallint[]
);
