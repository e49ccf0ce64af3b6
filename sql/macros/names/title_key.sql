-- Removes credits and reissue suffixes, in brackets or after a dash. "Live" and "Remix" are kept,
-- as they mark other recordings. Each suffix is delimited <like this>, so that it is removed
-- entirely or not at all. A film's name is kept after a generic title such as "Main Theme".
create or replace macro internal.title_key(title) as internal.fold_or_keep(
    regexp_replace(
        regexp_replace(
            regexp_replace(lower(title), ' [-–—/] |[()\[\];]', '><', 'g'),
            '^((?:(?:the|main|love|end|opening|closing|title) )*'
            || '(?:themes?|titles?|credits|overture|prologue|prelude|epilogue|finale|suite|march'
            || '|intro|opening|ending|medley)(?: song| music)?) *>< *from ',
            '\1 from '
        ) || '>',
        '( (feat\.?|ft\.|featuring)|< *(feat\.?|ft\.?|featuring|with|from)) [^>]*'
        || '|< *((\d{4}|digital(ly)?|\d+.bit|original|explicit) )*'
        || '(re-?master\w*|mono|stereo|explicit|clean|deluxe|bonus track'
        || '|(single|album|lp|radio|original|main|edited|taylor.s) (version|edit|mix))'
        || '([ /](in )?(\d{4}|version|edition|mix|re-?master\w*))* *>',
        ' ',
        'g'
    ),
    title
);
comment on macro internal.title_key is 'The normalized title, without credits or reissue suffixes.';
