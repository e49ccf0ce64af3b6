-- Writes the rows of audio_features that differ from their derivation.
create temporary table derived_features as
select
    track_ids.track_id,
    columns(
        merged_facts.* exclude (track_no, explicit, year, genres, isrc, popularity, duration_ms)
    )
from merged_facts
inner join track_ids using (track_no)
where
    coalesce(
        acousticness, danceability, energy, instrumentalness, key, liveness,
        loudness, mode, speechiness, tempo, time_signature, valence
    ) is not null;

delete from audio_features
where track_id not in (select derived_features.track_id from derived_features);

insert or replace into audio_features by name
select columns(derived_features.*)
from derived_features
left join audio_features as known using (track_id)
where
    hash(*columns(derived_features.*)) != hash(
        known.track_id, known.acousticness, known.danceability, known.energy,
        known.instrumentalness, known.key, known.liveness, known.loudness, known.mode,
        known.speechiness, known.tempo, known.time_signature, known.valence
    )
order by track_id;
