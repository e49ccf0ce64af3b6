create or replace macro internal.strip_subtitle(title) as regexp_replace(
    title, '\([^()]*\)|\[[^\[\]]*\]|( [-–—]|/) .*', ' ', 'g'
);
comment on macro internal.strip_subtitle is
'A title without what stands in brackets or after a dash.';
