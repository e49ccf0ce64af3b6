select
    word_no,
    unnest(labelled_nos) as playlist_no,
    true as is_labelled
from serving.words;
