create table if not exists scores (
    run_id integer,
    method varchar,
    task varchar,
    playlist_id integer,
    seeds integer,
    hidden integer,
    list_length integer,
    r_precision double,
    r_precision_artist double,
    ndcg double,
    clicks integer,
    recall double,
    own_ndcg double,
    overall double,
    possible_accuracy double,
    pool_size integer,
    reachable double,
    popularity double,
    artists integer,
    filled double,
    ms double
);
-- Added separately, since a file created by playrec 0.1 lacks these columns.
alter table scores add column if not exists hits integer;
alter table scores add column if not exists hit_rate integer;
comment on table scores is 'One row per list: a playlist in a task, answered by a method.';
comment on column scores.run_id is 'The run.';
comment on column scores.method is 'The method that made the list.';
comment on column scores.task is 'The task within the protocol.';
comment on column scores.playlist_id is 'The tested playlist, in the catalog.';
comment on column scores.seeds is 'Number of seed tracks.';
comment on column scores.hidden is 'Number of distinct hidden tracks.';
comment on column scores.list_length is 'Number of tracks requested.';
comment on column scores.r_precision is 'Hits among the first `hidden` tracks, over `hidden`.';
comment on column scores.r_precision_artist is
'R-precision with 0.25 more for each artist those tracks share with the hidden ones.';
comment on column scores.ndcg is 'Discounted gain, over that of a perfect list.';
comment on column scores.clicks is 'Pages of ten before the first hit; 51 without one.';
comment on column scores.recall is 'Hits in the whole list, over `hidden`.';
comment on column scores.own_ndcg is 'Discounted gain, over that of the same hits on top.';
comment on column scores.overall is 'The mean of recall and own_ndcg.';
comment on column scores.possible_accuracy is
'The share of hidden tracks in the pool. For the song-seed method only.';
comment on column scores.pool_size is 'Tracks in the pool. For the song-seed method only.';
comment on column scores.reachable is 'The share of hidden tracks that are in the training set.';
comment on column scores.popularity is 'Mean training playlists per listed track.';
comment on column scores.artists is 'Distinct artists in the list.';
comment on column scores.filled is 'The share of the list that came from the popularity fallback.';
comment on column scores.ms is 'Milliseconds per list in the batch that contained this list.';
comment on column scores.hits is 'Hidden tracks in the whole list.';
comment on column scores.hit_rate is '1 if the list has a hit, else 0.';
