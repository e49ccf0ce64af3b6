-- The coarsest title key, under which "Love Song" equals "Lovesong (Official Video)".
create or replace macro internal.base_title(title) as internal.compact_words(
    internal.fold_or_keep(
        regexp_replace(
            internal.strip_composer(title),
            '\([^)]*\)|\[[^\]]*\]| [-–—/] .*| (feat\.?|ft\.) .*',
            ' ',
            'gi'
        ),
        title
    )
);
comment on macro internal.base_title is
'The normalized title without spaces, brackets, dash suffixes or credits.';
