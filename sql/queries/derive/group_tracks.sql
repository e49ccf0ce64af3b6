-- Groups the mentions by URI and name, and creates track_spellings and mention_groups.

-- The row that supplies a value is the one with the lowest precedence.
create or replace temporary macro precedence(row_no, is_preferred) as (
    row_no + if(is_preferred, 0, 4294967296)
);

-- A clean edit is the same song as the original, but another track.
create or replace temporary macro recording_key(artist_key_hash, title_key_hash, explicit_mark) as (
    if(
        artist_key_hash is null or title_key_hash is null,
        null,
        hash(artist_key_hash, title_key_hash, explicit_mark is false)
    )
);

create temporary table track_spellings as
with grouped as (
    select
        coalesce(uri_hash, row_no::ubigint) as spelling,
        min(row_no) as first_row_no,
        arg_min(title_hash, row_no) as name,
        arg_min(title_key_hash, row_no) as title_key_hash,
        arg_min_null(explicit_mark, precedence(row_no, title_hash is not null)) as explicit_mark,
        arg_min(artist_no, precedence(row_no, has_artist_uri)) as artist_no
    from led_mentions
    group by coalesce(uri_hash, row_no::ubigint)
)

select
    grouped.spelling,
    grouped.first_row_no as row_no,
    if(grouped.first_row_no < first_row_without_uri(), grouped.spelling, null) as uri,
    grouped.name,
    grouped.title_key_hash,
    recording_key(
        hash_text(artist_entities.artist_key), grouped.title_key_hash, grouped.explicit_mark
    ) as name_key
from grouped
left join artist_entities using (artist_no);

create temporary table mention_groups as
select
    led_mentions.mention_id,
    led_mentions.previous_id,
    spelling_groups.entity_no as group_no
from led_mentions
inner join track_spellings
    on coalesce(led_mentions.uri_hash, led_mentions.row_no::ubigint) = track_spellings.spelling
inner join group_spellings('track_spellings') as spelling_groups
    on track_spellings.row_no = spelling_groups.row_no;
