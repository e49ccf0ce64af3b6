-- Creates guest_credits, and artist_ids: the id of each artist that a track credits.
-- A guest that is no known artist becomes one, known by name.
insert into artist_entities (artist_no, name, artist_key)
select
    (select max(known.artist_no) from artist_entities as known)
    + row_number() over (order by artist_key) as artist_no,
    arg_min(name, (origin, name)) as name,
    artist_key
from named_guests
anti join artist_entities using (artist_key)
where artist_key is not null
group by artist_key;

-- Of namesakes, a guest is the one with that URI, else the one with that name, else the first.
create temporary table guest_credits as
with guests as (
    select
        named_guests.track_no,
        min((named_guests.origin, named_guests.place, named_guests.artist_key)) as credit_order,
        arg_min(
            artist_entities.artist_no,
            (
                (artist_entities.uri = named_guests.uri) is not true,
                lower(artist_entities.name) != lower(named_guests.name),
                artist_entities.artist_no
            )
        ) as artist_no
    from named_guests
    inner join artist_entities on named_guests.artist_key = artist_entities.artist_key
    inner join track_entities on named_guests.track_no = track_entities.track_no
    inner join artist_entities as leads on track_entities.artist_no = leads.artist_no
    where named_guests.artist_key is distinct from leads.artist_key
    group by named_guests.track_no, named_guests.artist_key
)

select
    track_no,
    (row_number() over (partition by track_no order by credit_order))::integer as position,
    artist_no
from guests;

create temporary table credited_artists as
select
    artist_no as entity_no,
    uri,
    name,
    artist_key as name_key
from artist_entities
where
    artist_no in (
        select track_entities.artist_no from track_entities
        union
        select guest_credits.artist_no from guest_credits
    );

create temporary view known_artists as
select
    artist_id as id,
    uri,
    artist_key as name_key
from artists;

create temporary view artist_matches as
from match_ids('credited_artists', 'known_artists', 'no_claims');

create temporary table artist_ids as
select
    entity_no as artist_no,
    id as artist_id
from assign_ids('credited_artists', 'artist_matches', (select artist_id from last_ids));
