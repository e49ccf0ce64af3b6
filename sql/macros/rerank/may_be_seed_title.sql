-- Compare a title with the unmatched seed titles of its artist. `scripts` holds is_alphabetic of
-- each of that artist's seeds. A title in a script that none of them uses may be the original of a
-- translated or romanized one, which no comparison of letters can tell.
create or replace macro internal.may_be_seed_title(title_key, seed_title_keys, scripts) as (
    not list_contains(scripts, internal.is_alphabetic(title_key))
    or len(list_filter(
        seed_title_keys, lambda seed_title_key: jaro_similarity(seed_title_key, title_key) >= 0.88
    )) > 0
);
comment on macro internal.may_be_seed_title is
'Whether a title may be another spelling of a seed that matched only its artist.';
