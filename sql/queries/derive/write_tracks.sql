-- Writes the rows of `tracks` that differ from their derivation.
create temporary table changed_tracks as
with derived as (
    select
        track_ids.track_id,
        columns(track_entities.* exclude (track_no, artist_no, duration_ms)),
        artist_no,
        artist_ids.artist_id,
        track_albums.album_id,
        coalesce(track_entities.duration_ms, merged_facts.duration_ms) as duration_ms,
        -- A title that says "Explicit" always marks its track. One that says "Clean" fills a gap.
        greatest(merged_facts.explicit, track_entities.explicit_mark) as explicit,
        merged_facts.year,
        merged_facts.genres,
        merged_facts.isrc,
        merged_facts.popularity
    from track_entities
    inner join track_ids using (track_no)
    left join artist_ids using (artist_no)
    left join track_albums using (track_no)
    left join merged_facts using (track_no)
),

changed as materialized (
    select derived.*
    from derived
    left join known_tracks as known on derived.track_id = known.id
    where
        known.is_current is not true
        or known.uri is distinct from derived.uri_hash
        or known.name_key
        is distinct from recording_key(artist_key_hash, title_key_hash, explicit_mark)
        or known.row_hash != hash(
            title_hash, artist_id, album_id, duration_ms, explicit, year, genres, isrc, popularity
        )
)

select
    changed.track_id,
    changed.artist_id,
    changed.album_id,
    changed.duration_ms,
    changed.explicit,
    changed.year,
    changed.genres,
    changed.isrc,
    changed.popularity,
    coalesce(identified.uri, changed.service_uri) as uri,
    titled.title,
    artist_entities.artist_key || '|' || titled.title_key as song_key
from changed
inner join stored.mentions as titled on changed.title_mention_id = titled.mention_id
inner join stored.mentions as identified on changed.uri_mention_id = identified.mention_id
left join artist_entities on changed.artist_no = artist_entities.artist_no;

-- Updating a compressed text column is slow, so texts are set only where they differ.
create temporary table updated_tracks as
select
    columns(changed.*),
    hash(changed.uri, changed.title, changed.song_key)
    != hash(tracks.uri, tracks.title, tracks.song_key) as has_new_names,
    hash(changed.isrc) != hash(tracks.isrc) as has_new_isrc,
    hash(changed.genres) != hash(tracks.genres) as has_new_genres
from changed_tracks as changed
inner join tracks using (track_id)
order by track_id;

update tracks set uri = updated.uri, title = updated.title, song_key = updated.song_key
from updated_tracks as updated
where tracks.track_id = updated.track_id and updated.has_new_names;

update tracks set isrc = updated.isrc
from updated_tracks as updated
where tracks.track_id = updated.track_id and updated.has_new_isrc;

update tracks set
    artist_id = updated.artist_id,
    album_id = updated.album_id,
    duration_ms = updated.duration_ms,
    explicit = updated.explicit,
    year = updated.year,
    popularity = updated.popularity,
    merged_into = null,
    is_retired = false
from updated_tracks as updated
where tracks.track_id = updated.track_id;

-- DuckDB updates a list by deleting its row, which a user's foreign key forbids.
update tracks set genres = updated.genres
from updated_tracks as updated
where tracks.track_id = updated.track_id and updated.has_new_genres;

drop table updated_tracks;

insert into tracks by name
select columns(*) from changed_tracks
where track_id > (select last_ids.track_id from last_ids)
order by track_id;

drop table changed_tracks;
