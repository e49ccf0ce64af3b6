create or replace table serving.forest_accuracy (
    part varchar not null,
    songs integer not null,
    accuracy double not null,
    majority_accuracy double not null
);
comment on table serving.forest_accuracy is
'The accuracy of a random forest that predicts a playlist''s type from one of its songs.';
comment on column serving.forest_accuracy.part is 'train (80% of playlists) or test (the rest).';
comment on column serving.forest_accuracy.songs is 'Number of playlist entries scored.';
comment on column serving.forest_accuracy.accuracy is 'The fraction classified correctly.';
comment on column serving.forest_accuracy.majority_accuracy is
'The accuracy of always predicting the training set''s majority class.';
