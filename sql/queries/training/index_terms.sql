create index terms_by_no on serving.terms (term_no);

update serving.artists set playlist_count = terms.playlist_count
from serving.terms
where terms.term_no = internal.encode_term('artist', artists.artist_no);
