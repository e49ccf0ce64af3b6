-- Exact matching: one row per reference (position, name, artists), with a song_no if its first
-- artist and its title equal a song_key. match_by_spelling handles the other rows.
create or replace macro internal.match_by_name(refs) as table (
    with _keyed_refs as materialized (select * from internal.key_references(refs))

    select
        _keyed_refs.* exclude (key),  -- noqa: AM04
        matched.song_no,
        matched.artist_no
    from _keyed_refs
    left join internal.probe_hash_table('serving.song_keys', '_keyed_refs') as matched
        on _keyed_refs.position = matched.position
);
comment on macro table internal.match_by_name is 'The song that matches each reference exactly.';
