"""Downloads and loads the single-file datasets."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playrec_db.errors import PlayrecError
from playrec_db.loading import load
from playrec_db.open_data.dataset_info import OpenDataSettings
from playrec_db.open_data.progress import Progress
from playrec_db.sources.blocking import run_blocking
from playrec_db.sources.http.client import ServiceError
from playrec_db.sources.http.downloads import RemoteFile, download_file


@dataclass(frozen=True, slots=True)
class Dataset:
    """A downloadable file, and its size limit."""

    file_name: str
    # The name of the loaded source, which differs from `file_name` for an archive.
    source_name: str
    max_megabytes: int


DATASETS = {
    "tidytuesday": Dataset("tidytuesday.csv", "tidytuesday.csv", max_megabytes=50),
    "nowplaying": Dataset("nowplaying.zip", "spotify_dataset.csv", max_megabytes=1000),
}


def add_dataset(db: Path, name: str, directory: Path, progress: Progress) -> None:
    """Download the dataset `name` into `directory` unless it is there, and load it into `db`."""
    dataset = DATASETS[name]
    path, url = directory / dataset.file_name, getattr(OpenDataSettings(), f"{name}_url")
    if path.is_file():
        progress.say(f"Using the copy at {path}.")
    else:
        remote = RemoteFile(f"The host of {name}", url, dataset.max_megabytes)
        try:
            run_blocking(
                download_file(remote, path, partial(progress.transfer, f"Fetching {name}"))
            )
        except ServiceError as error:
            raise PlayrecError(
                f"{error}; try again, or fetch {url} yourself and run `playrec load` on it."
            ) from None
    try:
        summary = load(db, [path], progress=progress.count)
    except PlayrecError as error:
        raise PlayrecError(
            f"{error} The download is kept; delete {path} to download again."
        ) from None
    progress.report("\n".join(summary.format_lines()))
