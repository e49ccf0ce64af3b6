create or replace macro internal.is_placeholder_artist(artist_key) as list_contains([
    'various', 'various artist', 'various artists', 'va', 'v a', 'compilation', 'compilations',
    'unknown', 'unknown artist', 'no artist', 'n a', 'soundtrack', 'original soundtrack', 'ost',
    'varios', 'varios artistas', 'varios interpretes', 'artistes divers', 'artistes varies',
    'multi interpretes', 'artisti vari', 'verschiedene interpreten', 'diverse artiesten',
    'разные исполнители', 'различные исполнители', 'ヴァリアス・アーティスト', '群星', '여러 아티스트'
], artist_key);
comment on macro internal.is_placeholder_artist is
'Whether a folded credit, such as "various artists", names no artist.';
