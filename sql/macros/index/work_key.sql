-- Coarser than title_key: a remix or live version of a listed song counts as a duplicate.
create or replace macro internal.work_key(title) as internal.title_key(
    regexp_replace(
        internal.strip_composer(title),
        '( [-–—] | ?[(\[])[^(\[]*\b(live|remix|rmx|mix|edit|version|acoustic|unplugged|demo'
        || '|instrumental|recorded|sessions?|remaster\w*|en vivo|ao vivo)\b.*',
        '',
        'i'
    )
);
comment on macro internal.work_key is 'The normalized title, without any remix or live suffix.';
