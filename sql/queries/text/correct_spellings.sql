-- The names of popular artists and songs that are within a typo of each of $spellings.
with _typed as (select unnest(from_json($spellings::varchar, '["varchar"]')) as spelling),

_known as (
    select
        initial,
        spelling
    from serving.artist_spellings
    where share = 1
    union all
    select
        initial,
        spelling
    from serving.title_spellings
)

select distinct
    _typed.spelling,
    _known.spelling as correction
from _known
inner join _typed on _known.initial = unicode(_typed.spelling)
where internal.is_typo(_typed.spelling, _known.spelling);
