from playrec_db.sources.services import find_links, run_with_reader


def read_link(text):
    """Read the links in `text` with `allow_private`, as the command line does."""
    return run_with_reader(lambda reader: reader.read_all(find_links(text), allow_private=True))
