-- An object in `main` is playrec's if it still has the comment recorded at installation.
select
    objects.kind,
    objects.name,
    installed.name is not null as is_managed
from internal.list_main_objects() as objects
left join
    internal.installed
    on objects.name = installed.name and objects.comment = installed.comment;
