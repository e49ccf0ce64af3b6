"""Builds the demo catalog with the standard loader and trainer."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

from playrec_db.demo.library import read_library
from playrec_db.demo.simulation import simulate_playlists
from playrec_db.loading import load
from playrec_db.training.pipeline import train


def build_demo(db: Path) -> None:
    """Load and train the demo at `db`. A catalog with real data is refused and left unchanged."""
    rows = list(simulate_playlists(read_library()))
    with TemporaryDirectory() as directory:
        csv_path = Path(directory, "demo.csv")
        with csv_path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, fieldnames=rows[0])
            writer.writeheader()
            writer.writerows(rows)
        load(db, [csv_path], demo=True)
    train(db)
