-- One row per playlist title word, and per artist name, which has the prefix `|`.
-- An artist must be ten times as frequent as the title word: "Muse" qualifies, "Sleep" does not.
create or replace table serving.title_terms as
with _names as (
    select
        artist_no,
        artist_key,
        entry_count,
        unnest(list_append(internal.stem_tokens(artist_key), null)) as word
    from serving.artists
    where entry_count >= 10
)

select
    word as spelling,
    word_no
from serving.words
union all by name
select
    '|' || _names.artist_key as spelling,
    _names.artist_no
from _names
left join serving.words using (word)
group by _names.artist_no, _names.artist_key, _names.entry_count
having _names.entry_count >= 10 * coalesce(min(words.playlist_count), 1);

create index title_terms_by_spelling on serving.title_terms (spelling);
