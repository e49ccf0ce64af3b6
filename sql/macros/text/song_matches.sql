-- One row per matching song and split. The weight is the product of the song's playlist count and
-- the match weights of title and artist.
-- `songs` is the output of song_candidates.
create or replace macro internal.song_matches(splits, songs) as table (
    with _songs as (
        select
            *,
            split_part(song.song_key, '|', 2) as title_key,
            internal.expand_symbols(song.artist) as artist_words,
            internal.fold_text(internal.strip_subtitle(song.title)) as bare_words,
            regexp_extract(lower(song.title), '(?:\bfeat|\bft|\(with)\b(.*)', 1) as guests
        from query_table(songs) as song
    ),

    _spelt as materialized (
        select
            *,
            internal.normalize_spelling(artist_words) as artist_spelling,
            internal.normalize_spelling(title_key) as title_spelling,
            internal.normalize_spelling(bare_words) as bare_spelling
        from _songs
    ),

    _title_fits as (
        select
            song.*,
            typed.cut,
            typed.artist_words as typed_words,
            typed.artist_spelling as typed_spelling,
            case
                when typed.title_key = song.title_key then 'exact'
                when typed.title_spelling = '' then null
                when typed.title_spelling = song.title_spelling then 'respelt'
                when typed.bare_spelling = nullif(song.bare_spelling, '') then 'bare'
                when internal.is_typo(typed.title_spelling, song.title_spelling) then 'typo'
            end as title_fit
        from _spelt as song
        inner join query_table(splits) as typed on song.phrase_no = typed.phrase_no
    ),

    _fits as materialized (
        select
            *,
            case
                when title_fit is null then null
                when cut = 'whole' or typed_words = artist_words then 'exact'
                when typed_spelling in (artist_spelling, artist_spelling || 's') then 'respelt'
                when internal.is_typo(typed_spelling, artist_spelling) then 'typo'
                when title_fit = 'bare' and cut = 'dash' then null
                -- "Bob Marley" for him and the Wailers, or a guest for the lead.
                when
                    length(typed_spelling) >= 4
                    and contains(
                        ' ' || artist_words || translate(guests, ',.)]', '    ') || ' ',
                        ' ' || typed_words || ' '
                    )
                    then 'part'
                -- "The Jimi Hendrix Experience" for him, or a list of artists for the lead.
                when
                    cut != 'space'
                    and contains(
                        ' ' || typed_words || ' ',
                        ' ' || regexp_replace(artist_words, '^the ', '') || ' '
                    )
                    then 'part'
            end as artist_fit
        from _title_fits
    )

    select
        phrase_no,
        song_no,
        artist_no,
        _fits.artist,
        _fits.title,
        song_key,
        cut,
        if(artist_fit in ('part', 'typo'), artist_fit, title_fit) as fit,
        (playlist_count + 1) * internal.match_weight(title_fit) * internal.match_weight(artist_fit)
        -- A title and an artist seldom both fit by chance, and never on both sides of a dash.
        * case cut when 'dash' then 1e12 when 'by' then 1e6 when 'space' then 200 else 1 end
            as weight
    from _fits
    where artist_fit is not null
);
comment on macro table internal.song_matches is 'The weighted song matches of each phrase.';
