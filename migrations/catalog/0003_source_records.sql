-- Keep the records of each source, from which the public tables are derived, and fill them from
-- the tables of format 2.
alter table sources add column load_order integer;
alter table sources add column reader_version varchar;
alter table sources add column path_hashes bigint[];
alter table tracks add column is_retired boolean default false;
alter table artists add column is_retired boolean default false;
alter table albums add column is_retired boolean default false;

-- One row per distinct way in which any source names a track.
create table stored.mentions (
    mention_id integer,
    -- Orders mentions by their first occurrence in the sources, taken in load order.
    rank integer,
    uri varchar,
    title varchar,
    artist varchar,
    artist_uri varchar,
    album varchar,
    album_uri varchar,
    duration_ms integer,
    -- The artists' cell, where its commas make `artist` uncertain.
    credit varchar,
    -- Whether `artist` may be several, as in "Drake & Future".
    may_be_joint boolean,
    is_play boolean,
    -- The remaining columns are derived. A play is active only while it is in a session.
    is_active boolean,
    artist_key varchar,
    title_key varchar,
    explicit_mark boolean,
    is_joint boolean,
    has_title_credit boolean,
    track_id integer
);

-- One row per track of a file other than a slice, with the values that the file gives.
create table stored.source_facts as
select
    source_id,
    0 as position,
    0 as mention_id,
    columns(
        '^(explicit|year|genres|isrc|popularity|acousticness|danceability|energy|instrumentalness'
        || '|key|liveness|loudness|mode|speechiness|tempo|time_signature|valence'
        || '|guests|guest_uris|by_name)$'
    ),
    isrc as mbid,
    popularity as artist_popularity,
    genres as artist_genres
from source_tracks
where false;

-- One row per reply of a service: to `lookup`, about the track that has `identifier`.
create table stored.service_facts as
select
    source_id,
    isrc as lookup,
    isrc as identifier,
    isrc as uri,
    0 as duration_ms,
    genres as isrcs,
    columns(
        '^(year|genres|artist_genres|acousticness|danceability|energy|instrumentalness'
        || '|key|liveness|loudness|mode|speechiness|tempo|valence)$'
    )
from stored.source_facts
where false;

-- One row per play of a listening history. `listener` is a hash of its directory and user.
create table stored.plays (
    source_id integer,
    listener bigint,
    mention_id integer,
    start_ms bigint,
    played_ms integer
);

-- One row per playlist or session of a source. Rows with a `listener` derive from stored.plays.
create table stored.source_playlists as
select
    0::bigint as version_key,
    columns(* exclude (playlist_id, weight, version_no, track_ids)),
    modified_at as last_added_at,
    0::bigint as listener,
    track_ids as mention_ids
from stored.playlist_versions
where false;

-- The playlist that each row of source_playlists is a version of.
create table stored.playlist_ids (version_key bigint, playlist_id integer, is_current boolean);

-- A source that was loaded again to restore a playlist comes after the one that it displaced.
with restoring_sources as (
    select playlists.source_id
    from playlists
    inner join stored.playlist_versions as displaced using (playlist_id)
    where displaced.version_no > 0 and displaced.source_id > playlists.source_id
)

update sources set
    load_order = source_id + if(
        source_id in (select restoring_sources.source_id from restoring_sources),
        (select last_ids.source_id from last_ids),
        0
    );

-- Format 2 kept merged tracks only, so each is a mention whose id is the track's. A file that
-- named an unambiguous track without its URI gets a second mention, which lacks the URI.
create temporary table legacy_facts as
with unambiguous as (
    select min(track_id) as track_id
    from tracks
    where merged_into is null and song_key is not null
    group by song_key
    having count(*) = 1 and count(uri) = 1
)

select
    columns(source_tracks.*),
    sources.describes_only,
    track_id + if(
        source_tracks.by_name and track_id in (select unambiguous.track_id from unambiguous),
        (select last_ids.track_id from last_ids),
        0
    ) as mention_id
from source_tracks
inner join sources using (source_id);

insert into stored.mentions by name
with mentioned as (
    select
        track_id,
        track_id as mention_id
    from tracks
    where merged_into is null
    union
    select
        track_id,
        mention_id
    from legacy_facts
)

select
    mentioned.mention_id,
    track_id,
    if(mentioned.mention_id = track_id, tracks.uri, null) as uri,
    tracks.title,
    artists.name as artist,
    artists.uri as artist_uri,
    albums.name as album,
    albums.uri as album_uri,
    tracks.duration_ms,
    false as may_be_joint,
    false as is_play,
    true as is_active
from mentioned
inner join tracks using (track_id)
left join artists on tracks.artist_id = artists.artist_id
left join albums on tracks.album_id = albums.album_id
order by mentioned.mention_id;

-- An artist's genres may be a service's wherever it gave that artist's tracks a genre or a year.
create temporary table service_artists as
select distinct tracks.artist_id
from legacy_facts
inner join tracks using (track_id)
where legacy_facts.describes_only and (legacy_facts.genres is not null or legacy_facts.year > 0);

insert into stored.source_facts by name
with described as (
    select
        legacy_facts.*,
        (row_number() over (order by track_id, legacy_facts.source_id))::integer as position,
        artists.popularity as artist_popularity,
        if(artist_id in (from service_artists), null, artists.genres) as artist_genres
    from legacy_facts
    inner join tracks using (track_id)
    left join artists using (artist_id)
    where not legacy_facts.describes_only
)

select
    columns(
        '^(source_id|position|mention_id|explicit|year|genres|popularity|acousticness|danceability'
        || '|energy|instrumentalness|key|liveness|loudness|mode|speechiness|tempo|time_signature'
        || '|valence|guests|guest_uris|by_name|artist_popularity|artist_genres)$'
    ),
    -- Each further identifier takes a row, and the row that has the source's `isrc` comes first.
    unnest(list_prepend(isrc, list_filter(isrcs, lambda other: other != isrc))) as isrc,
    unnest(mbids) as mbid
from described;

insert into stored.service_facts by name
with identified as (
    select
        track_id,
        min(list_min(mbids)) as mbid,
        min(isrc) as isrc
    from legacy_facts
    group by track_id
),

replies as (
    select
        legacy_facts.*,
        'format 2' as lookup,
        coalesce(
            identified.mbid, if(mentions.uri is null, identified.isrc, null), tracks.uri,
            identified.isrc
        ) as identifier,
        tracks.uri,
        if(tracks.artist_id in (from service_artists), artists.genres, null) as artist_genres
    from legacy_facts
    inner join tracks using (track_id)
    inner join identified using (track_id)
    left join artists using (artist_id)
    inner join stored.mentions on track_id = mentions.track_id
    where legacy_facts.describes_only
    qualify mentions.mention_id = max(mentions.mention_id) over (partition by track_id)
)

select
    columns(
        '^(source_id|isrcs|year|genres|acousticness|danceability|energy|instrumentalness|key'
        || '|liveness|loudness|mode|speechiness|tempo|valence|lookup|identifier|uri|artist_genres)$'
    )
from replies;

create temporary table legacy_versions as
with displaced as (
    select
        * exclude (track_ids, weight),
        false as is_current
    from stored.playlist_versions
)

select  -- noqa: AM07
    columns(
        '^(playlist_id|source_id|source_position|external_id|owner|name|description|collaborative'
        || '|modified_at|duration_ms|num_(followers|edits|tracks|albums|artists))$'
    ),
    if(kind = 'session', kind, 'playlist') as kind,
    0 as version_no,
    true as is_current
from playlists
union all by name
select columns(* replace ('playlist' as kind)) from displaced;

create temporary table legacy_entries as
with entries as (
    select
        playlist_id,
        0 as version_no,
        position,
        track_id
    from playlist_tracks
    union all
    select
        playlist_id,
        version_no,
        generate_subscripts(track_ids, 1) as position,
        unnest(track_ids) as track_id
    from stored.playlist_versions
),

renamed as (
    select distinct
        source_id,
        track_id as heir_id,
        mention_id
    from legacy_facts
    where mention_id != track_id
)

select
    playlist_id,
    version_no,
    entries.position,
    coalesce(renamed.mention_id, tracks.merged_into, tracks.track_id) as mention_id
from entries
inner join legacy_versions using (playlist_id, version_no)
inner join tracks using (track_id)
left join renamed
    on
        legacy_versions.source_id = renamed.source_id
        and coalesce(tracks.merged_into, tracks.track_id) = renamed.heir_id;

insert into stored.source_playlists by name
with listed as (
    select
        playlist_id,
        version_no,
        list_transform(
            list_sort(list((position::bigint << 32) + mention_id)),
            lambda packed: (packed & 4294967295)::integer
        ) as mention_ids
    from legacy_entries
    group by playlist_id, version_no
)

select
    columns(legacy_versions.* exclude (playlist_id, version_no, is_current)),
    -- Sessions had no position, so theirs is their id.
    internal.version_key(source_id, coalesce(source_position, playlist_id), name) as version_key,
    -- Only a date that made a version stale was a date of modification.
    if(version_no < 0, null, modified_at) as last_added_at,
    listed.mention_ids
from legacy_versions
inner join listed using (playlist_id, version_no);

insert into stored.playlist_ids
select
    internal.version_key(source_id, coalesce(source_position, playlist_id), name) as version_key,
    playlist_id,
    is_current
from legacy_versions;

drop table stored.playlist_versions;
drop table legacy_entries;
drop table legacy_versions;
drop table legacy_facts;
drop table service_artists;

-- source_tracks becomes a view, unless the user added columns to the table, which then stays.
select 'drop table main.source_tracks' as statement
from duckdb_tables()
where
    database_name = current_database() and schema_name = 'main' and table_name = 'source_tracks'
    and column_count = 24;
