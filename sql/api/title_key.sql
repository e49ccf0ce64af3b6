create or replace macro title_key(title) as internal.title_key(title);
comment on macro title_key is 'The normalized title, without credits or reissue suffixes.';
