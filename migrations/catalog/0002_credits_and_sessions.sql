-- Add credits, external ids, kinds of playlist and earlier versions; drop format 1's models.

-- Format 1's macros and views in main. A user's object of the same name has another comment.
with private_macros as (
    select
        unnest(regexp_extract_all(
            'allowed_tracks artist_guesses asked_mood ballots best_placed cluster_distances
            explain_list find_songs in_playlists is_personal match_by_id match_by_name match_tracks
            mean_levels mood_best mood_fit mood_match mood_minmax mood_scores mood_vectors pack
            packed_amount packed_number proposed_tracks read_refs read_rules read_scores read_seeds
            request_terms score_by score_clusters score_content score_knn score_popular
            score_song_seed seed_levels shape_list song_seed_pool sound_points stand_in_seeds
            term_of terms_of title_terms track_levels typed_refs typed_seeds',
            '\w+'
        )) as name,
        'Internal:' as comment_prefix
),

installed as (
    select * from private_macros
    union all
    values
    ('artist_key', 'An artist''s name as'),
    ('feature_level', 'A feature on a scale'),
    ('fold_or_keep', 'fold_text(words), or'),
    ('fold_text', 'Text as names are'),
    ('mood', 'Songs for a mood,'),
    ('recommend', 'Songs for a playlist.'),
    ('search_tracks', 'The most played songs'),
    ('similar_tracks', 'Songs that go with'),
    ('song_key', 'What all releases of'),
    ('title_key', 'A title as it is'),
    ('title_words', 'The stemmed words and'),
    ('work_key', 'A title as it is'),
    ('about', 'One row per public'),
    ('artist_details', 'One row per artist'),
    ('playlist_details', 'One row per playlist'),
    ('playlist_entries', 'One row per entry of'),
    ('track_details', 'One row per track,')
),

objects as (
    select
        if(function_type = 'macro', 'macro', 'macro table') as kind,
        function_name as name,
        comment
    from duckdb_functions()
    where not internal and schema_name = 'main'
    union
    select
        'view' as kind,
        view_name as name,
        comment
    from duckdb_views()
    where not internal and schema_name = 'main'
)

select format('drop {} main.{}', objects.kind, name) as statement
from objects
inner join installed using (name)
where starts_with(objects.comment, installed.comment_prefix);

-- Format 1 commented on each table that it trained.
select format('drop table main."{}"', replace(table_name, '"', '""')) as statement
from duckdb_tables()
where
    schema_name = 'main' and comment is not null
    and table_name in (select models.name from models);

drop schema if exists serving cascade;

alter table playlists add column kind varchar default 'playlist';
alter table playlists add column weight double default 1;
alter table tracks add column merged_into integer;
alter table sources add column describes_only boolean default false;
alter table source_tracks add column guests varchar[];
alter table source_tracks add column guest_uris varchar[];
alter table source_tracks add column mbids varchar[];
alter table source_tracks add column isrcs varchar[];
alter table source_tracks add column by_name boolean;

truncate models;

update source_tracks set isrcs = [isrc]
where isrc is not null;

-- Format 1 let a clean edit's mark overwrite the explicit recording's.
update tracks set explicit = true
where
    not explicit
    and track_id in (
        select source_tracks.track_id from source_tracks
        where source_tracks.explicit
    );

-- Tables added since format 1 have their own schema, where no user's table has the same name.
create schema if not exists stored;

create table stored.track_credits (
    track_id integer not null,
    position integer not null,
    artist_id integer not null
);

create table stored.track_identifiers (
    track_id integer not null,
    kind varchar not null,
    identifier varchar not null
);

create table stored.play_marks (source_id integer not null, mark bigint not null);

create table stored.playlist_versions as
select
    columns(*),
    0 as version_no,
    []::integer[] as track_ids
from playlists
where false;
