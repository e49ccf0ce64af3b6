insert into serving.artist_neighbours
select
    number as artist_no,
    artist_nos,
    list_transform(scores, lambda score: round(score, 4)) as scores,
    shared_counts
from new_rows;
