-- One row per object that playrec made in `main`, with the hash of the macros at the time.
create schema if not exists internal;
create table if not exists internal.installed (name varchar, comment varchar, hash varchar);
