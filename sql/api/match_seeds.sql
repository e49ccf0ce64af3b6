create or replace macro match_seeds(seeds) as table (
    with _seeds as materialized (select * from internal.resolve_seeds(seeds, null)),

    _lines as (select * from internal.enumerate_phrases(seeds))

    select
        _lines.phrase as seed,
        case
            when _seeds.song_no is not null then 'song'
            when _seeds.artist_no is not null then 'artist'
            when _seeds.word_no is not null then 'title words'
            else 'nothing'
        end as matched,
        tracks.track_id,
        artists.name as artist,
        tracks.title
    from _lines
    left join _seeds on _lines.phrase_no = _seeds.line_no
    left join serving.tracks on _seeds.track_no = tracks.track_no
    left join serving.artists on _seeds.artist_no = artists.artist_no
    group by _lines.phrase_no, seed, matched, tracks.track_id, artists.name, tracks.title
    order by _lines.phrase_no, matched, artists.name
);
comment on macro table match_seeds is
'What recommend takes each seed for: a song, an artist, title words or nothing.';
