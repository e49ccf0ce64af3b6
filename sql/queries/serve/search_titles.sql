select
    spelling,
    song_no
from serving.title_spellings;
