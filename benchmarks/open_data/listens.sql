-- Rows as ListenBrainz dumps them. A mapped row has MusicBrainz's credit. An unmapped one has
-- what the client sent: a guest in the title, other capitals, and sometimes an invalid id.
with recordings as materialized (
    select
        *,
        mbid('recording', song) as recording_mbid,
        mbid('submitted', song) as recording_msid,
        mbid('release', song // 12) as release_mbid,
        list_filter(
            [mbid('artist', artist_no), if(guest_no is null, null, mbid('artist', guest_no))],
            lambda id: id is not null
        ) as artist_mbids,
        concat(artist, [' feat. ', ' & ', ', ', ' x '][song % 4 + 1] || guest) as credit,
        concat(title, ' (feat. ' || guest || ')') as submitted_title
    from songs
),

listens as (
    select
        *,
        hash(song, 5) % 100 < 85 and hash(user_id, song) % 100 < 87 as is_mapped
    from sampled
    inner join recordings using (song)
)

select
    make_timestamp(listened_at * 1000000) as listened_at,
    make_timestamp(created * 1000000) as created,
    user_id,
    recording_msid,
    case
        when is_mapped then credit
        when user_id % 9 = 0 then upper(artist)
        else artist
    end as artist_name,
    if(is_mapped, artist_no, null) as artist_credit_id,
    if(is_mapped or user_id % 4 > 0, album, null) as release_name,
    if(is_mapped, release_mbid, null) as release_mbid,
    case
        when is_mapped then title
        when hash(user_id, song) % 997 = 0 then ''
        else submitted_title
    end as recording_name,
    case
        when is_mapped then recording_mbid
        when user_id % 50 = 0 then 'local:' || song
    end as recording_mbid,
    if(is_mapped, artist_mbids, null) as artist_credit_mbids
from listens;
