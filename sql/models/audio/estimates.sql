-- One row per track with estimated features: the scaled values, then the standard error of each. A
-- measured feature is null. decimal(4, 3) compresses to a third of a float.
create or replace table serving.estimates (
    track_no integer not null,
    acousticness decimal(4, 3),
    danceability decimal(4, 3),
    energy decimal(4, 3),
    instrumentalness decimal(4, 3),
    liveness decimal(4, 3),
    loudness decimal(4, 3),
    mode decimal(4, 3),
    speechiness decimal(4, 3),
    tempo decimal(4, 3),
    valence decimal(4, 3),
    acousticness_error decimal(4, 3),
    danceability_error decimal(4, 3),
    energy_error decimal(4, 3),
    instrumentalness_error decimal(4, 3),
    liveness_error decimal(4, 3),
    loudness_error decimal(4, 3),
    mode_error decimal(4, 3),
    speechiness_error decimal(4, 3),
    tempo_error decimal(4, 3),
    valence_error decimal(4, 3)
);
