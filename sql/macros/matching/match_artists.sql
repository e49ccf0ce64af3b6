-- If several artists share a key, as RÜFÜS and Rufus do, an exact spelling takes precedence.
create or replace macro internal.match_artists(names) as table (
    with _names as (select unnest(names) as input_name)

    select
        _names.input_name,
        artists.artist_no,
        artists.name
    from serving.artists
    inner join _names on artists.artist_key = internal.artist_key(_names.input_name)
    qualify
        rank() over (
            partition by _names.input_name
            order by lower(artists.name) != lower(trim(_names.input_name))
        ) = 1
);
comment on macro table internal.match_artists is
'The artists whose artist_key matches each of `names`.';
