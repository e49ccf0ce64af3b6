-- DuckDB binds a table macro only when it is called, so this detects errors at install time.
describe select title from similar_tracks('');
describe select artist from similar_artists('');
describe select title from mood('energy');
describe select title from search_tracks('');
