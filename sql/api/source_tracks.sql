create or replace view source_tracks as
with _from_files as (
    select
        coalesce(tracks.merged_into, tracks.track_id) as track_id,
        source_facts.* exclude (mention_id, artist_popularity, artist_genres)
    from stored.source_facts
    inner join stored.mentions using (mention_id)
    inner join main.tracks using (track_id)
    where mentions.is_active
),

_from_services as (
    select
        identifiers.track_id,
        service_facts.* exclude (lookup, identifier, uri, duration_ms, isrcs, artist_genres),
        generate_subscripts(coalesce(nullif(service_facts.isrcs, []), [null]), 1) as position,
        unnest(coalesce(nullif(service_facts.isrcs, []), [null])) as isrc
    from stored.service_facts
    inner join stored.track_identifiers as identifiers using (identifier)
),

_metadata as (
    select * from _from_files
    union all by name
    select * from _from_services
)

select
    source_id,
    track_id,
    coalesce(arg_min(explicit, position) filter (where not by_name), bool_or(explicit)) as explicit,
    arg_min(year, position) as year,
    list_sort(list_distinct(flatten(list(genres) filter (where genres is not null)))) as genres,
    arg_min(
        columns(
            * exclude (source_id, track_id, position, explicit, year, genres, mbid, by_name)
        ),
        position
    ),
    list_sort(list(distinct mbid) filter (where mbid is not null)) as mbids,
    list_sort(list(distinct isrc) filter (where isrc is not null)) as isrcs,
    bool_and(by_name) as by_name
from _metadata
group by source_id, track_id;

comment on view source_tracks is 'One row per source and track, with that source''s metadata.';
comment on column source_tracks.source_id is 'The source.';
comment on column source_tracks.track_id is 'The track.';
comment on column source_tracks.explicit is 'Whether the lyrics are explicit.';
comment on column source_tracks.year is 'The year of release.';
comment on column source_tracks.genres is 'Genres, in lower case.';
comment on column source_tracks.isrc is 'The International Standard Recording Code.';
comment on column source_tracks.popularity is 'Spotify''s popularity, 0 to 100.';
comment on column source_tracks.acousticness is 'Confidence that the track is acoustic, 0 to 1.';
comment on column source_tracks.danceability is 'How well it suits dancing, 0 to 1.';
comment on column source_tracks.energy is 'How intense and active it is, 0 to 1.';
comment on column source_tracks.instrumentalness is 'Confidence that it has no vocals, 0 to 1.';
comment on column source_tracks.key is 'Pitch class: 0 is C, 1 is C sharp, 11 is B.';
comment on column source_tracks.liveness is 'Confidence that it was played to an audience, 0 to 1.';
comment on column source_tracks.loudness is 'Mean loudness in decibels, about -60 to 0.';
comment on column source_tracks.mode is '1 for major, 0 for minor.';
comment on column source_tracks.speechiness is 'The proportion of speech, 0 to 1.';
comment on column source_tracks.tempo is 'Beats per minute.';
comment on column source_tracks.time_signature is 'Beats per bar.';
comment on column source_tracks.valence is 'How cheerful it sounds, 0 to 1.';
comment on column source_tracks.guests is 'The artists that it credits after the lead.';
comment on column source_tracks.guest_uris is 'Each guest''s Spotify URI, where it gives one.';
comment on column source_tracks.mbids is 'The MusicBrainz recording ids that it gives.';
comment on column source_tracks.isrcs is 'All the ISRCs that it gives.';
comment on column source_tracks.by_name is
'True if matched without a Spotify id, so possibly another recording.';
