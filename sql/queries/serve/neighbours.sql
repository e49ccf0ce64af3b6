-- What explain_list needs of $terms, which are pairs of a kind and a number, as JSON.
with _terms as (select unnest($terms::varchar::varchar[][]) as term)

select
    to_json(list({
        'term_no': term_no,
        'label': label,
        'is_sampled': is_sampled,
        'playlist_count': playlist_count,
        'song_nos': song_nos,
        'shared_counts': shared_counts
    })) as neighbours
from serving.neighbours
where term_no in (select internal.encode_term(_terms.term[1], _terms.term[2]::integer) from _terms);
