select
    _name.spelling[1] as initial,
    to_json(list(_name)) as names_json
from internal.list_popular_names() as _name
group by initial;
