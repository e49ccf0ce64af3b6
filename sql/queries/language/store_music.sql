update language.themes set music = null;

update language.themes
set music = embeddings.vector
from embeddings
where themes.label = embeddings.label;
