-- The macros that the other steps share.
create or replace temporary macro hash_text(words) as if(words is null, null, hash(words));

create or replace temporary macro first_row_without_uri() as 1073741824;

create temporary table orphaned_ids (track_id integer);

-- The rule of identity for tracks, artists and albums: an entity is its Spotify URI or, without
-- one, its name_key. `spellings` is (row_no, uri, name, name_key), with no URI twice. Returns each
-- row's entity_no, the row_no of the row that represents it. Of several URIs with one name_key, a
-- row without a URI joins the one with the same name, else the first.
create or replace temporary macro group_spellings(spellings) as table (
    with _spellings as not materialized (from query_table(spellings)),

    _without_uri as materialized (
        select
            row_no,
            name,
            name_key,
            min(row_no) over (partition by name_key) as first_no
        from _spellings
        where uri is null
    ),

    _namesakes as (
        select
            _without_uri.row_no,
            coalesce(
                min(_spellings.row_no) filter (where _spellings.name = _without_uri.name),
                min(_spellings.row_no)
            ) as entity_no
        from _spellings
        inner join _without_uri on _spellings.name_key = _without_uri.name_key
        where _spellings.uri is not null
        group by _without_uri.row_no
    )

    select
        row_no,
        row_no as entity_no
    from _spellings
    where uri is not null
    union all
    select
        row_no,
        coalesce(_namesakes.entity_no, _without_uri.first_no) as entity_no
    from _without_uri
    left join _namesakes using (row_no)
);

-- Returns the entity that each id of `known` (id, uri, name_key) now leads to, among `entities`
-- (entity_no, uri, name_key): the one with its URI, else its best row in `claims` (id, entity_no,
-- priority), else one with its name. Two different URIs never match by name.
create or replace temporary macro match_ids(entities, known, claims) as table (
    with _entities as not materialized (from query_table(entities)),

    _by_uri as materialized (
        select
            _known.id,
            _entities.entity_no,
            0 as priority
        from query_table(known) as _known
        inner join _entities on _known.uri = _entities.uri
    ),

    _candidates as (
        select
            _known.id,
            _entities.entity_no,
            if(_entities.uri is null, 2, 4) as priority
        from query_table(known) as _known
        anti join _by_uri using (id)
        inner join _entities on _known.name_key = _entities.name_key
        where _known.uri is null or _entities.uri is null
        union all
        select
            id,
            entity_no,
            priority
        from query_table(claims)
        anti join _by_uri using (id)
    )

    select * from _by_uri
    union all
    select
        id,
        arg_min(entity_no, (priority::bigint << 32) + entity_no) as entity_no,
        min(priority) as priority
    from _candidates
    group by id
);

create temporary table no_claims (id integer, entity_no integer, priority integer);

-- Returns each entity's id: the best of its rows in `matches`, else a new one after `last_id`.
create or replace temporary macro assign_ids(entities, matches, last_id) as table (
    with _kept as (
        select
            entity_no,
            arg_min(id, (priority::bigint << 32) + id) as id
        from query_table(matches)
        group by entity_no
    )

    select * from _kept
    union all
    select
        entity_no,
        last_id + (row_number() over (order by uri is null, entity_no))::integer as id
    from query_table(entities)
    anti join _kept using (entity_no)
);
