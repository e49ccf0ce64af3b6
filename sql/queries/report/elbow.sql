-- One row per curve.
select
    curve.model,
    list(curve.k order by curve.k) as counts,
    list(curve.inertia order by curve.k) as inertias,
    (
        select count(*) from serving.sound_clusters as clusters
        where clusters.model = if(curve.model = 'tracks', 'tracks', 'types')
    ) as chosen
from serving.elbow_curve as curve
group by curve.model
order by curve.model desc;
