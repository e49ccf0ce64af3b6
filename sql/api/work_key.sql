create or replace macro work_key(title) as internal.work_key(title);
comment on macro work_key is 'The normalized title, without any remix or live suffix.';
