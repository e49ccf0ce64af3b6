create or replace macro internal.enumerate_phrases(phrases) as table (
    select
        generate_subscripts(texts, 1) as phrase_no,
        unnest(texts) as phrase
    from (select phrases::varchar[] as texts) as _input
);
comment on macro table internal.enumerate_phrases is 'One row per text of a list, numbered from 1.';
