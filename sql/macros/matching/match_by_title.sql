-- One row per reference in `refs` whose title matches a song's in another spelling, given further
-- evidence; else whose artist matches in another script or with other spacing.
-- `refs` has the artist_no from match_by_credit. The other relations are the outputs of
-- parse_name_forms, title_candidates and match_joined_names.
create or replace macro internal.match_by_title(
    refs, parsed_forms, title_rows, joined_rows
) as table (
    with _artists as (
        select * from query_table(parsed_forms)
        where artist is not null
    ),

    _evidence as (
        select
            _candidates.position,
            _candidates.song_no,
            _candidates.artist_no,
            _candidates.is_full_title,
            case
                when _candidates.artist_no = _refs.artist_no then 1
                when
                    internal.is_same_artist(_artists.artist, {
                        'joined': _candidates.joined,
                        'spelling': _candidates.spelling,
                        'words': _candidates.words
                    })
                    then 2
                when not _candidates.is_full_title then null
                -- One source credits the composer, and another the performer.
                when length(_candidates.folded) >= 16 and internal.has_opus_number(_refs.name)
                    then 3
                -- A cover shares the title, so it suffices only if the artists are incomparable.
                when
                    _refs.artist_no is null
                    and _candidates.is_dominant
                    and internal.is_distinctive_title(_candidates.folded)
                    and (
                        _artists.artist is null
                        or not _refs.has_artist
                        or (
                            _candidates.uses_other_script
                            and internal.is_alphabetic(_refs.credit) != _candidates.is_alphabetic
                        )
                    )
                    then 4
            end as evidence_rank
        from query_table(title_rows) as _candidates
        inner join query_table(refs) as _refs on _candidates.position = _refs.position
        left join _artists on _candidates.position = _artists.position
    ),

    _matches as (
        select
            position,
            (evidence_rank, (not is_full_title)::integer) as sort_key,
            song_no,
            artist_no
        from _evidence
        where evidence_rank is not null
        union all
        select
            _joined.position,
            (5, _joined.priority::integer) as sort_key,
            null as song_no,
            _joined.artist_no
        from query_table(joined_rows) as _joined
        inner join query_table(refs) as _refs on _joined.position = _refs.position
        where _refs.artist_no is null
    )

    select
        position,
        unnest(arg_min(  -- noqa: AL03
            {'song_no': song_no, 'artist_no': artist_no}, (sort_key, song_no, artist_no)
        ))
    from _matches
    group by position
);
comment on macro table internal.match_by_title is
'The song whose title matches each reference in another spelling, else its artist.';
