with _parsed_splits as materialized (select * from internal.read_phrase_splits($splits)),

_parsed_titles as (select * from internal.read_theme_titles($titles))

select
    'songs' as name,
    to_json(list(_song)) as rows_json
from internal.song_candidates('_parsed_splits') as _song
union all
select
    'artists' as name,
    to_json(list(_artist)) as rows_json
from internal.artist_candidates('_parsed_splits') as _artist
union all
select
    'themes' as name,
    to_json(list(_theme)) as rows_json
from internal.theme_candidates('_parsed_titles') as _theme;
