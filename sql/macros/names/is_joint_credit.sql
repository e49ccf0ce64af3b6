create or replace macro internal.is_joint_credit(may_be_joint, artist_uri, credit) as (
    may_be_joint and artist_uri is null and regexp_matches(credit, internal.get_separator_pattern())
) is true;
comment on macro internal.is_joint_credit is 'Whether a track''s credit may name several artists.';
