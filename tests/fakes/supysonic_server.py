"""A real Supysonic server, in a subprocess, serving a directory of silent tagged files."""

import json
import sys
import wave
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen

USER, PASSWORD = "operator", "pässword & more"


@contextmanager
def run_supysonic(directory, songs):
    """Serve `songs` from `directory`, and yield the server URL."""
    names = json.dumps([(song.artist, song.title) for song in songs])
    command = [sys.executable, "-m", __name__, str(directory)]
    root = Path(__file__).parents[2]
    with Popen(command, cwd=root, stdin=PIPE, stdout=PIPE, text=True) as server:
        try:
            print(names, file=server.stdin, flush=True)
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.kill()


def _write_songs(music_directory, names):
    from mediafile import MediaFile

    music_directory.mkdir()
    for number, (artist, title) in enumerate(names):
        path = music_directory / f"{number}.wav"
        with wave.open(str(path), "wb") as audio_file:
            audio_file.setparams((1, 1, 8000, 0, "NONE", ""))
            audio_file.writeframes(bytes(8))
        tags = MediaFile(path)
        tags.update({"artist": artist, "title": title, "album": "Album"})
        tags.save()


def _serve(directory):
    import logging

    from supysonic.config import DefaultConfig
    from supysonic.managers.folder import FolderManager
    from supysonic.managers.user import UserManager
    from supysonic.scanner import Scanner
    from supysonic.web import create_application
    from werkzeug.serving import make_server

    _write_songs(directory / "music", json.loads(input()))
    DefaultConfig.BASE["database_uri"] = f"sqlite:///{directory}/supysonic.db"
    DefaultConfig.WEBAPP |= {"cache_dir": str(directory), "mount_webui": False}
    DefaultConfig.DAEMON["socket"] = str(directory / "no-daemon")
    application = create_application(DefaultConfig())
    UserManager.add(USER, PASSWORD)
    FolderManager.add("music", str(directory / "music"))
    scanner = Scanner()
    scanner.queue_folder("music")
    scanner.run()

    logging.disable()
    server = make_server("127.0.0.1", 0, application)
    print(server.port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
