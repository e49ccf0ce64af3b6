"""`playrec challenge`."""

from pathlib import Path
from typing import Annotated

import typer

from playrec_db.cli import options
from playrec_db.cli.output import print_status


def challenge(
    challenge_set: Annotated[Path, typer.Argument(help="The challenge's challenge_set.json.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", help="The submission; gzipped if it ends in .gz.")
    ] = Path("submission.csv"),
    method: options.Method = "best",
    team: Annotated[str, typer.Option(help="The team's name, for the first line.")] = "playrec",
    email: Annotated[str, typer.Option(help="The team's address.")] = "playrec@example.com",
    assignments: options.Assignments = None,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Answer the Million Playlist Dataset's challenge: 500 tracks for each playlist.

    Example: playrec challenge challenge_set.json -o submission.csv.gz --method knn
    """
    from playrec_db.catalog import Catalog
    from playrec_db.cli.files import track_progress, write_atomically
    from playrec_db.export.challenge import LIST_LENGTH, read_challenge_set, write_submission

    settings = options.parse_settings(assignments)
    scorer = options.convert_method(method)
    playlists = read_challenge_set(challenge_set)
    with (
        Catalog(db) as catalog,
        write_atomically(output, input_paths=[challenge_set, db]) as temporary_path,
    ):
        rankings = catalog.rank(playlists.values(), LIST_LENGTH, scorer, settings, need_uri=True)
        write_submission(
            temporary_path, team, email, playlists, track_progress(rankings, len(playlists))
        )
    print_status(f"Wrote answers for {len(playlists):,} playlists to {output}.")
