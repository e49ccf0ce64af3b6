select
    name,
    settings
from models;
