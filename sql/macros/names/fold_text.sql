-- Normalizes to lower case, letters and digits of any script, and single spaces.
-- Strips accents from Latin text only: in kana or Cyrillic a diacritic distinguishes words.
-- Code point ranges replace classes such as \pL, which take a millisecond to compile per query.
-- The lambda binds `words` once; macro expansion would plan a copy for each reference.
create or replace macro internal.fold_text(words) as list_transform([words], lambda input: trim(
    regexp_replace(
        replace(
            replace(replace(replace(
                case
                    when strlen(input) = length(input) then lower(input)
                    when
                        regexp_matches(
                            input, '[\x{370}-\x{1dff}\x{1f00}-\x{1fff}\x{3040}-\x{d7ff}]'
                        )
                        then translate(nfc_normalize(internal.normalize_width(input)), 'ς’‘´', 'σ')
                    else replace(
                        translate(
                            strip_accents(internal.normalize_width(input)), 'øłđı’‘´', 'oldi'
                        ),
                        'ß', 'ss'
                    )
                end,
                '''', ''
            ), '.', ''), '$', 's'), '&', ' and '
        ),
        '[\x00-/:-`{-\x{bf}\x{2000}-\x{206f}\x{2122}\x{3000}-\x{3002}\x{fe0f}\x{ff01}-\x{ff0f}]+',
        ' ',
        'g'
    )
))[1];
comment on macro internal.fold_text is
'Normalized text for matching: lower case, no punctuation or Latin accents.';
