-- Computes the stored keys with the current macros of sql/macros/names, after a migration.
update stored.mentions set
    artist_key = internal.artist_key(artist),
    title_key = internal.title_key(title),
    explicit_mark = internal.parse_explicit_tag(title),
    is_joint = internal.is_joint_credit(may_be_joint, artist_uri, coalesce(credit, artist)),
    has_title_credit = internal.has_title_credit(title);

update artists set artist_key = internal.artist_key(name)
where artist_key is distinct from internal.artist_key(name);
