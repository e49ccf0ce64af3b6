create or replace macro internal.format_playlist_count(count, is_sampled, nouns) as format(
    'in {}{:,} {}',
    if(is_sampled, 'at least ', ''),
    count,
    nouns[if(count = 1, 1, 2)]
);
comment on macro internal.format_playlist_count is
'The reason text for a playlist count, such as "in 12 playlists".';
