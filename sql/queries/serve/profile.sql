-- One row: a playlist's type, its most frequent artists, and its and the catalog's mean features.
with _seeds as materialized (select * from internal.read_seeds($seeds)),

_mean as materialized (select * from internal.mean_audio('_seeds')),

_type as (
    select min_by(sound_clusters.label, (distances.distance, distances.cluster)) as label
    from internal.cluster_distances('_mean', 'types') as distances
    inner join serving.sound_clusters on distances.cluster = sound_clusters.cluster
    where sound_clusters.model = 'types'
),

_artists as (
    select
        artists.name,
        count(*) as seed_count,
        min(_seeds.position) as first_position
    from serving.artists
    inner join _seeds on artists.artist_no = _seeds.artist_no
    where _seeds.position is not null
    group by artists.artist_no, artists.name
),

_top as (
    select min_by((name, seed_count), (-seed_count, first_position), 5) as artists
    from _artists
),

_features as (
    select
        list(
            (_mean.feature, _mean.scaled_value, catalog_audio.scaled_value) order by _mean.feature
        ) as scaled_values
    from _mean
    inner join serving.catalog_audio on _mean.feature = catalog_audio.feature
)

select
    _type.label,
    coalesce(_top.artists, []) as artists,
    coalesce(_features.scaled_values, []) as scaled_values
from _type
cross join _top
cross join _features;
