with _seeds as (select unnest(from_json($artist_nos::varchar, '["integer"]')) as artist_no)

select
    artist_no,
    similarity
from internal.find_similar_artists('_seeds', getvariable('max_count'));
