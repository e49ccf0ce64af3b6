-- One row: the number of tracks with each feature, and of top tracks that lack any feature.
select
    count(acousticness) as acousticness,
    count(danceability) as danceability,
    count(energy) as energy,
    count(instrumentalness) as instrumentalness,
    count(liveness) as liveness,
    count(loudness) as loudness,
    count(mode) as mode,
    count(speechiness) as speechiness,
    count(tempo) as tempo,
    count(valence) as valence,
    count(*) filter (
        where track_no < $max_tracks and (
            acousticness + danceability + energy + instrumentalness + liveness
            + loudness + mode + speechiness + tempo + valence
        ) is null
    ) as incomplete
from serving.scaled_audio;
