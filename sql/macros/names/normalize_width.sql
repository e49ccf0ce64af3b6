create or replace macro internal.normalize_width(words) as translate(
    lower(words),
    'ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ０１２３４５６７８９',
    'abcdefghijklmnopqrstuvwxyz0123456789'
);
comment on macro internal.normalize_width is
'Lower case, with full-width letters and digits converted to ASCII.';
