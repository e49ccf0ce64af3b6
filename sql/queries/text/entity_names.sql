select
    'song' as kind,
    track_no as number,
    artist || ' - ' || title as name
from serving.tracks
where track_no in (select unnest($songs::varchar::integer[]))
union all
select
    'artist' as kind,
    artist_no as number,
    name
from serving.artists
where artist_no in (select unnest($artists::varchar::integer[]));
