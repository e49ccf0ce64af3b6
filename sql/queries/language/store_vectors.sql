update language.themes
set vector = embeddings.vector
from embeddings
where themes.label = embeddings.label;
