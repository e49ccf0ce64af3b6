-- A dump has each credit as one string, with its artist ids. The id count distinguishes "Simon &
-- Garfunkel" from a duet, and an artist's solo credits give the boundaries of a name.
create or replace temporary macro guest_separators() as
'(?i),? (?:feat\.?|ft\.?|featuring|with|w/|vs\.?|versus|meets|presents|pres\.?|introducing) ';

create or replace temporary macro all_separators() as
guest_separators() || '|,? (?:&|and|x|×|\+|/|y|e|et|und) |[,;] |[、・×＆]';

create or replace temporary macro split_to_count(credit, artists) as coalesce(
    list_filter(
        [
            [credit],
            regexp_split_to_array(credit, guest_separators()),
            regexp_split_to_array(credit, guest_separators() || '|,? & '),
            regexp_split_to_array(credit, guest_separators() || '|,? & |, '),
            regexp_split_to_array(credit, all_separators())
        ],
        lambda parts: len(parts) = artists and not list_contains(parts, '')
    )[1],
    regexp_split_to_array(credit, guest_separators())
);

create or replace temporary table split_credits as
with credits as materialized (
    select distinct
        credit,
        artist_mbids
    from fresh_listens
    where len(artist_mbids) > 0
),

solo_names as (
    select
        artist_mbids[1] as artist_mbid,
        arg_max(credit, (length(credit), credit)) as name
    from credits
    where len(artist_mbids) = 1
    group by artist_mbid
),

members as (
    select
        credit,
        artist_mbids,
        unnest(artist_mbids) as artist_mbid
    from credits
    where len(artist_mbids) > 1
),

named_members as (
    select
        members.credit,
        members.artist_mbids,
        list(solo_names.name order by instr(members.credit, solo_names.name), solo_names.name)
        filter (where contains(members.credit, solo_names.name)) as known_names
    from members
    left join solo_names using (artist_mbid)
    group by members.credit, members.artist_mbids
),

-- Escape the spaces of known names, so that no separator matches within them.
escaped as (
    select
        *,
        list_reduce(
            [credit] || coalesce(known_names, []),
            lambda result, name: replace(result, name, replace(name, ' ', chr(31)))
        ) as escaped_credit
    from named_members
)

select
    credit,
    artist_mbids,
    case
        when len(known_names) = len(artist_mbids) then known_names
        else list_transform(
            split_to_count(escaped_credit, len(artist_mbids)),
            lambda name: replace(name, chr(31), ' ')
        )
    end as artists
from escaped;
