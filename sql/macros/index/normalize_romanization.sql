-- Romanization schemes differ in a few letters: "Tchaikovsky", "Chaykovskiy", "Chajkovskij".
create or replace macro internal.normalize_romanization(latin) as replace(
    replace(regexp_replace(latin, '[ijy]+', 'i', 'g'), 'kh', 'h'), 'tch', 'ch'
);
comment on macro internal.normalize_romanization is
'Latin text without the differences between common romanization schemes.';
