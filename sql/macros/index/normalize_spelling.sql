-- Equates "AC DC" with "ACDC", "7 Years" with "Seven Years", and "The Beatles" with "Beatles, The".
-- Uses `case` because a map literal would be copied for every word.
create or replace macro internal.normalize_spelling(words) as array_to_string(
    list_transform(
        string_split(words, ' '),
        lambda word: case
            when strlen(word) > 4 then word
            when word in ('the', 'and', 'n') then ''
            when word in ('2', 'two', 'too') then 'to'
            when word in ('4', 'four') then 'for'
            when word = 'u' then 'you'
            when word = 'r' then 'are'
            when word = '21' then 'twentyone'
            when word = '50' then 'fifty'
            when word in ('1', '3', '5', '6', '7', '8', '9', '10')
                then
                    string_split('one to three for five six seven eight nine ten', ' ')[
                        word::integer
                    ]
            else word
        end
    ),
    ''
);
comment on macro internal.normalize_spelling is
'Folded words without spaces or articles, numbers spelt out.';
