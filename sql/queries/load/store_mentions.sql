-- Stores the staged tracks that are new, and creates staged_mentions: the mention_id of each
-- track_no. Rows are compared by two hashes, since grouping by text is slow.
create or replace temporary macro hash_mentions(mentions, number_column) as table (
    select
        number_column as number,
        hash(uri, title, artist) as name_hash,
        hash(
            artist_uri, album, album_uri, duration_ms, credit, may_be_joint is true, is_play
        ) as detail_hash
    from query_table(mentions)
);

create temporary table staged_hashes as from hash_mentions('staged_tracks', track_no);

create temporary table distinct_mentions as
with distinct_hashes as (
    select
        name_hash,
        detail_hash,
        min(number) as track_no
    from staged_hashes
    group by name_hash, detail_hash
)

select
    distinct_hashes.*,
    existing.number is null as is_new,
    (row_number() over (partition by is_new order by distinct_hashes.track_no))::integer as ordinal,
    coalesce(
        existing.number, (select coalesce(max(mention_id), 0) from stored.mentions) + ordinal
    ) as mention_id
from distinct_hashes
left join hash_mentions('stored.mentions', mention_id) as existing using (name_hash, detail_hash);

create temporary table staged_mentions as
select
    staged_hashes.number as track_no,
    distinct_mentions.mention_id
from staged_hashes
inner join distinct_mentions using (name_hash, detail_hash);

insert into stored.mentions by name
with artist_names as (
    select distinct artist from staged_tracks
),

artist_keys as materialized (
    select
        artist,
        internal.artist_key(artist) as artist_key
    from artist_names
)

select
    distinct_mentions.mention_id,
    (select coalesce(max(rank), 0) from stored.mentions) + distinct_mentions.ordinal as rank,
    columns(staged_tracks.* exclude (track_no, may_be_joint)),
    staged_tracks.may_be_joint is true as may_be_joint,
    not staged_tracks.is_play as is_active,
    artist_keys.artist_key,
    internal.title_key(staged_tracks.title) as title_key,
    internal.parse_explicit_tag(staged_tracks.title) as explicit_mark,
    internal.is_joint_credit(may_be_joint, artist_uri, coalesce(credit, artist)) as is_joint,
    internal.has_title_credit(staged_tracks.title) as has_title_credit
from staged_tracks
inner join distinct_mentions using (track_no)
left join artist_keys using (artist)
where distinct_mentions.is_new;

drop table staged_tracks;
drop table staged_hashes;
drop table distinct_mentions;
