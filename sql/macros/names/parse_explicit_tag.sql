-- Only a tag in brackets or after a dash counts: "Clean" and "Come Clean" are titles.
create or replace macro internal.parse_explicit_tag(title) as case
    when not regexp_matches(title, '(?i)explicit|clean|censored|edited|dirty') then null
    when
        regexp_matches(
            lower(title),
            '(?:[(\[]| [-–—] )(?:[^()]*[/;])? *(?:(?:super|radio|album|single|main) )?'
            || '(?:edited|(?:non[- ]?explicit|clean|censored)'
            || '(?: (?:album|radio|single|lp|version|edit|mix))*) *(?:[)\]/;]|$| [-–—] )'
        )
        then false
    when
        regexp_matches(
            lower(title),
            '(?:[(\[]| [-–—] ).*\b(?:explicit|uncensored)\b'
            || '|(?:[(\[]| [-–—] )dirty(?: version| edit)?(?:[)\]]|$)'
        )
        then true
end;
comment on macro internal.parse_explicit_tag is
'True if `title` is tagged explicit, false if it is tagged clean, else null.';
