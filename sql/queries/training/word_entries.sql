select
    playlist_words.playlist_no,
    words.word_no,
    min(playlist_words.title_length)::integer as title_length
from playlist_words
inner join serving.words using (word)
group by playlist_words.playlist_no, words.word_no;
