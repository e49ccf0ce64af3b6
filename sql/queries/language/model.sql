select
    network,
    tokenizer
from language.model;
