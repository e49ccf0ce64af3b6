-- One row per title word, with its most frequent label and the playlists that have that label.
create or replace table serving.words as
with _labels as (
    select
        word,
        label,
        list_sort(list(distinct playlist_no)) as playlist_nos
    from playlist_words
    group by word, label
)

select
    (row_number() over (order by word) - 1)::integer as word_no,
    word,
    sum(len(playlist_nos))::integer as playlist_count,
    arg_max(label, (len(playlist_nos), label)) as label,
    arg_max(playlist_nos, (len(playlist_nos), label))[:$cap] as labelled_nos
from _labels
group by word
order by word;
