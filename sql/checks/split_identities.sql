-- Duplicate entities: a repeated URI, or a song without a URI that has another row.
select uri as duplicate_key from tracks
where uri is not null
group by uri
having count(*) > 1
union all
select uri from artists
where uri is not null
group by uri
having count(*) > 1
union all
select uri from albums
where uri is not null
group by uri
having count(*) > 1
union all
select song_key from tracks
where merged_into is null and not is_retired
group by song_key, internal.parse_explicit_tag(title) is false
having count(*) > 1 and count(uri) < count(*);
