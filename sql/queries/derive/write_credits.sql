-- Writes the rows of artists and track_credits that differ from their derivation.
create temporary table derived_artists as
select
    artist_ids.artist_id,
    artist_entities.uri,
    artist_entities.name,
    artist_entities.artist_key,
    artist_facts.popularity,
    artist_facts.genres
from artist_entities
inner join artist_ids using (artist_no)
left join artist_facts using (artist_no)
order by artist_ids.artist_id;

update artists set
    uri = derived.uri,
    name = derived.name,
    artist_key = derived.artist_key,
    popularity = derived.popularity,
    is_retired = false
from derived_artists as derived
where
    artists.artist_id = derived.artist_id
    and (artists.uri, artists.name, artists.popularity, artists.is_retired)
    is distinct from (derived.uri, derived.name, derived.popularity, false);

update artists set genres = derived_artists.genres
from derived_artists
where
    artists.artist_id = derived_artists.artist_id
    and artists.genres is distinct from derived_artists.genres;

insert into artists by name
select columns(*) from derived_artists
where artist_id > (select last_ids.artist_id from last_ids);

create temporary table derived_credits as
with credits as (
    select
        track_no,
        0 as position,
        artist_no
    from track_entities
    union all
    select * from guest_credits
)

select
    track_ids.track_id,
    credits.position,
    artist_ids.artist_id
from credits
inner join track_ids using (track_no)
inner join artist_ids using (artist_no);

delete from stored.track_credits
where
    not exists (
        select 1 from derived_credits as derived
        where
            derived.track_id = track_credits.track_id and derived.position = track_credits.position
            and derived.artist_id = track_credits.artist_id
    );

insert into stored.track_credits
select columns(derived_credits.*)
from derived_credits
anti join stored.track_credits using (track_id, position)
order by track_id, position;
