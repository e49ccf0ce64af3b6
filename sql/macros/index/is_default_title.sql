-- Titles that a service or player assigns, which carry no information about the tracks.
-- A trailing counter is ignored, as in "My Playlist #12" or "Meine Playlist Nr. 3".
create or replace macro internal.is_default_title(folded) as
regexp_replace(folded, '( (n|no|nr|№))? ?\d{1,3}$', '') in (
    select internal.fold_text(unnest(string_split(concat_ws(
        '|',
        -- English
        'Starred|Starred Tracks|Liked|Likes|Liked Songs|My Liked Songs|Liked Music|Liked Tracks',
        'Liked Videos|Your Likes|Liked from Radio|Loved Tracks|Thumbs Up|Saved Tracks|Saved Songs',
        'Favorites|Favourites|Favorite Songs|Favourite Songs|Favorite Tracks|Favourite Tracks',
        'My Shazam Tracks|Shazam|Shazam Library|SoundHound|Playlist|My Playlist|New Playlist',
        'Untitled|Untitled Playlist|Default|Library|My Library|Your Library|Spotify Library',
        'Music|My Music|Your Music|All Songs|Local Files|iTunes|iPhone|iPod|Windows Media Player',
        'Recently Added|Recently Played|Top 25 Most Played|My Top Rated|Purchased|On-The-Go',
        'Discover Weekly|Discover Weekly Archive|Release Radar|Daily Mix|On Repeat|Repeat Rewind',
        -- Spanish
        'Favoritas de la radio|Favoritas|Favoritos|Destacadas|Canciones que te gustan|Tus me gusta',
        'Canciones favoritas|Música que te gusta|Mi lista|Mi playlist|Mi lista de reproducción',
        'Nueva lista|Nueva playlist|Nueva lista de reproducción|Mis pistas de Shazam',
        'Mis canciones de Shazam|Descubrimiento semanal',
        -- Portuguese
        'Músicas Curtidas|Músicas de que gostaste|Músicas apreciadas|Músicas favoritas',
        'Curtidas na rádio|Favoritas da rádio|Mais queridas|Minha playlist|A minha playlist',
        'Nova playlist|Minhas faixas do Shazam|Minhas músicas do Shazam|Descobertas da Semana',
        -- French
        'Titres likés|Chansons aimées|Coups de cœur|Coups de coeur|Favoris|Morceaux préférés',
        'Titres favoris|Favoris de la radio|Ma playlist|Nouvelle playlist|Mes titres Shazam',
        'Mes morceaux Shazam|Découvertes de la semaine',
        -- German
        'Lieblingssongs|Lieblingstitel|Favoriten|Markiert|Radio-Favoriten|Meine Playlist',
        'Neue Playlist|Meine Shazam-Titel|Meine Shazam Tracks|Dein Mix der Woche',
        -- Italian
        'Brani che ti piacciono|Brani preferiti|Preferiti|Preferiti dalla radio|La mia playlist',
        'Nuova playlist|I miei brani Shazam',
        -- Dutch
        'Nummers die je leuk vindt|Gelikete nummers|Favoriete nummers|Favorieten|Mijn playlist',
        'Mijn afspeellijst|Nieuwe afspeellijst|Mijn Shazam-nummers',
        -- Swedish, Norwegian, Danish and Finnish
        'Gillade låtar|Stjärnmärkta|Gillade från radio|Favoriter|Min spellista|Ny spellista',
        'Likte sanger|Sanger du liker|Favoritter|Min spilleliste|Ny spilleliste|Min playliste',
        'Sange, du synes om|Tykätyt kappaleet|Suosikit|Oma soittolista|Uusi soittolista',
        -- Polish, Czech and Turkish
        'Polubione utwory|Ulubione|Ulubione utwory|Moja playlista|Nowa playlista|Oblíbené skladby',
        'Můj playlist|Beğenilen Şarkılar|Favoriler|Çalma Listem|Yeni Çalma Listesi',
        -- Russian and Ukrainian
        'Любимые треки|Мне нравится|Избранное|Мой плейлист|Новый плейлист|Пісні, що сподобалися',
        'Улюблені пісні|Мій плейліст',
        -- Indonesian, Vietnamese, Thai, Arabic and Hindi
        'Lagu yang Disukai|Playlist Saya|Bài hát đã thích|เพลงที่ถูกใจ|أغانٍ أعجبتك|पसंदीदा गाने',
        -- Japanese, Korean and Chinese
        'お気に入りの曲|お気に入り|マイプレイリスト|新規プレイリスト',
        '좋아요 표시한 곡|내 플레이리스트|새 플레이리스트',
        '已点赞的歌曲|已按讚的歌曲|我喜欢的音乐|我喜欢|我的歌单|我的播放清單'
    ), '|')))
);
comment on macro internal.is_default_title is
'Whether a folded title is one that a service or player assigns, such as "Liked Songs".';
