-- An inverted index: one row per word of any song's artist or title, with its top songs in order.
create or replace table serving.search_words (
    word varchar using compression uncompressed,
    song_count integer,
    song_nos integer[] using compression bitpacking
);

insert into serving.search_words
with _words as (
    select
        song_no,
        unnest(list_distinct(string_split(replace(song_key, '|', ' '), ' '))) as word
    from serving.tracks
    where track_no = song_no
)

select
    word,
    count(*)::integer as song_count,
    list_sort(list(song_no))[:2000] as song_nos
from _words
group by word
order by word;

create index search_words_by_word on serving.search_words (word);
