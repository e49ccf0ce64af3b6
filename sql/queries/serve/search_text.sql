select
    folded,
    words,
    title_spelling,
    artist_spelling
from internal.parse_search_text($text);
