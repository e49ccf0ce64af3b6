select
    title_no,
    word_no,
    artist_no
from internal.title_seeds(from_json($titles::varchar, '["varchar"]'));
