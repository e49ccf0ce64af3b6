-- One request's seeds, from track ids, from URIs, or from any text. Only the last needs the name
-- resolver, whose plan takes longer than all the rest of a request.
create or replace macro internal.resolve_seeds(seed_list, title_text) as table (
    with _lines as (
        select
            0 as request_id,
            generate_subscripts(texts, 1) - 1 as position,
            unnest(texts) as line
        from (select seed_list::varchar[] as texts) as _input
    ),

    _ids as (
        select
            *,
            line::bigint as track_id
        from _lines
    ),

    _uris as (
        select
            *,
            internal.hash_key('spotify:track:' || internal.extract_spotify_id(line)) as key
        from _lines
    ),

    _by_id as (select * from internal.match_track_ids('_ids')),

    _by_uri as (select * from internal.probe_hash_table('serving.external_ids', '_uris')),

    _from_ids as (select * from internal.complete_seeds('_by_id')),

    _from_uris as (select * from internal.complete_seeds('_by_uri')),

    _from_ids_and_title as (
        select * from _from_ids
        union all by name
        select * from internal.resolve_text_seeds([], title_text)
    ),

    _from_text as (select * from internal.resolve_text_seeds(seed_list, title_text))

    select *  -- noqa: AM04
    from query_table(
        case
            when internal.is_constant_true(typeof(seed_list) like '%INT%')
                then if(
                    internal.is_constant_true(title_text is null),
                    '_from_ids',
                    '_from_ids_and_title'
                )
            when internal.is_constant_true(title_text is null and not internal.has_names(seed_list))
                then '_from_uris'
            else '_from_text'
        end
    )
);
comment on macro table internal.resolve_seeds is 'Matched seeds, from ids, URIs or text.';
