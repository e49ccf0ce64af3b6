-- Creates mention_tracks (each mention's track_no), track_entities, track_facts and external_ids.
create temporary view mention_tracks as
select
    mention_groups.mention_id,
    mention_groups.previous_id,
    group_no,
    coalesce(merged_groups.track_no, group_no) as track_no
from mention_groups
left join merged_groups using (group_no);

-- Each text of a track is given as the mention that supplies it.
create temporary table track_entities as
with ordered as (
    select
        led_mentions.*,
        mention_tracks.track_no,
        row_no + if(mention_tracks.group_no = mention_tracks.track_no, 0, 8589934592) as row_order
    from led_mentions
    inner join mention_tracks using (mention_id)
),

grouped as (
    select
        track_no,
        min(row_order + if(title_hash is null, 17179869184, 0)) & 2147483647 as title_row,
        arg_min(artist_no, precedence(row_order, has_artist_uri)) as artist_no,
        arg_min(
            if(coalesce(album_uri_hash, album_hash) is null, null, mention_id),
            precedence(row_order, uri_hash is not null and album_uri_hash is not null)
        ) as album_mention_id,
        arg_min(duration_ms, row_order) as duration_ms
    from ordered
    group by track_no
),

given_uris as (
    select
        coalesce(merged_groups.track_no, group_no) as track_no,
        arg_min(service_uris.uri, group_no) as uri
    from service_uris
    left join merged_groups using (group_no)
    group by coalesce(merged_groups.track_no, group_no)
)

select
    grouped.* exclude (title_row),
    coalesce(identified.uri_hash, hash_text(given_uris.uri)) as uri_hash,
    identified.mention_id as uri_mention_id,
    given_uris.uri as service_uri,
    titled.mention_id as title_mention_id,
    titled.title_hash,
    titled.title_key_hash,
    titled.explicit_mark,
    hash_text(artist_entities.artist_key) as artist_key_hash
from grouped
inner join led_mentions as identified on grouped.track_no = identified.row_no
inner join led_mentions as titled on grouped.title_row::integer = titled.row_no
left join given_uris on grouped.track_no = given_uris.track_no
left join artist_entities on grouped.artist_no = artist_entities.artist_no;

drop table track_spellings;

create temporary view track_facts as
select
    mention_tracks.track_no,
    columns(source_facts.*)
from stored.source_facts
inner join mention_tracks using (mention_id);

create temporary table external_ids as
select distinct
    coalesce(merged_groups.track_no, group_no) as track_no,
    group_identifiers.kind,
    group_identifiers.identifier_hash
from group_identifiers
left join merged_groups using (group_no)
union all
select
    track_no,
    'spotify' as kind,
    uri_hash as identifier_hash
from track_entities
where uri_hash is not null;
