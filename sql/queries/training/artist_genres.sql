-- Each artist's number of tracks in each of the 1,000 most common genres.
with _tagged as (
    select
        artist_no,
        trim(unnest(string_split(genres, ','))) as genre
    from serving.tracks
    where genres is not null and artist_no is not null
),

_genres as (
    select
        genre,
        row_number() over (order by count(distinct artist_no) desc, genre asc) - 1 as genre_no
    from _tagged
    group by genre
    qualify genre_no < 1000
)

select
    _tagged.artist_no,
    _genres.genre_no,
    count(*)::float as track_count
from _tagged
inner join _genres using (genre)
group by all
order by all;
