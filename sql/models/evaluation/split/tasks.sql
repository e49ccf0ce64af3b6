-- One row per task of the run's protocol. A task has either a seed_count or a seed_share.
create table tasks as
with challenge (task_no, task, seed_count, has_title, is_random, min_length, max_length) as (
    values
    (1, 'title', 0, true, false, 10, 50),
    (2, 'title+1', 1, true, false, 10, 40),
    (3, 'title+5', 5, true, false, 10, 100),
    (4, '5', 5, false, false, 40, 100),
    (5, 'title+10', 10, true, false, 40, 100),
    (6, '10', 10, false, false, 40, 100),
    (7, 'title+25', 25, true, false, 101, 250),
    (8, 'title+25 random', 25, true, true, 101, 250),
    (9, 'title+100', 100, true, false, 150, 250),
    (10, 'title+100 random', 100, true, true, 150, 250)
),

lengths (protocol, list_length) as (
    values ('challenge', 500), ('top-ten', 10)
),

shares (protocol, validation, task, seed_share, hidden_from, hidden_until, length_factor) as (
    values
    ('proportional', true, '64/16/20', 0.64, 0.64, 0.8, 15),
    ('proportional', false, '64/16/20', 0.64, 0.8, 1, 15),
    ('song-seed', false, '60/40', 0.6, 0.6, 1, 1)
)

select
    challenge.*,
    lengths.list_length
from challenge
inner join lengths on lengths.protocol = getvariable('protocol')
union all by name
select
    shares.*,
    1 as task_no
from shares
where protocol = getvariable('protocol') and validation = getvariable('validation');
