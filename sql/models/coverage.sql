-- One row: the metadata coverage, by which a constraint on missing metadata is reported.
create or replace table serving.coverage as
select
    count(distinct song_no) as songs,
    count(distinct song_no) filter (where is_clean) as clean_songs,
    count(genres) > 0 as has_genres,
    count(year) > 0 as has_years,
    -- The singular and plural noun that a reason uses for the training playlists.
    (
        select
            case
                when bool_and(kind = 'session') then ['session', 'sessions']
                when bool_or(kind = 'session') then ['playlist or session', 'playlists or sessions']
                else ['playlist', 'playlists']
            end
        from numbered_playlists
    ) as nouns
from serving.tracks;
