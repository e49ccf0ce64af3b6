select
    part,
    songs,
    accuracy,
    majority_accuracy
from serving.forest_accuracy
order by part desc;
