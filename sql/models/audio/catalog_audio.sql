-- One row per feature that a profile shows: its mean over the catalog's tracks.
create or replace table serving.catalog_audio as
with means as (
    select
        avg(danceability) as danceability,
        avg(energy) as energy,
        avg(valence) as valence,
        avg(acousticness) as acousticness,
        avg(instrumentalness) as instrumentalness,
        avg(liveness) as liveness,
        avg(speechiness) as speechiness,
        avg(tempo) as tempo,
        avg(loudness) as loudness
    from serving.scaled_audio
)

select
    feature,
    scaled_value
from means unpivot (scaled_value for feature in (columns(*)));
