with _numbered as (
    select * from internal.enumerate_phrases(from_json($phrases::varchar, '["varchar"]'))
),

_parsed_titles as materialized (select * from internal.parse_theme_titles('_numbered')),

_theme_rows as materialized (select * from internal.theme_candidates('_parsed_titles'))

select
    phrase_no,
    fit,
    playlist_count,
    word_nos,
    title
from internal.theme_matches('_parsed_titles', '_theme_rows')
-- The highest weight comes last.
order by weight asc, word_nos desc;
