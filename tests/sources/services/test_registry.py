import subprocess
import sys

NEW_SERVICE = """
from playrec_db.sources.references import Playlist, TrackRef
from playrec_db.sources.services.protocol import CommonSettings, Probe, Reads

class Settings(CommonSettings):
    radio_artist: str = ""

class Radio(Reads):
    name, settings, domains, kinds = "Radio", Settings, ("radio.test",), ("track",)

    def __init__(self, session, settings):
        self._artist = settings.radio_artist

    @staticmethod
    def parse_url(host, path, query):
        return "track", path[1:]

    def get_probes(self):
        return [Probe("Radio", "", None, setup_advice="Not set up")]

    async def read(self, link, allow_private):
        return Playlist((TrackRef(title=link.id, artists=(self._artist,)),))
"""

CLIENT_SCRIPT = """
import sys
from playrec_db.sources import services

services.providers.__path__.append(sys.argv[1])
from tests.sources.services.operator_reader import read_link
print(*read_link("radio.test/Africa").tracks)
routes = services.run_with_reader(lambda reader: reader.check_routes())
print("Radio" in [route.name for route in routes])
"""


def test_new_provider_module_registers_links_settings_and_probe(services, tmp_path):
    (tmp_path / "radio.py").write_text(NEW_SERVICE)
    services.set_environment(radio_artist="Toto")
    output = subprocess.check_output([sys.executable, "-c", CLIENT_SCRIPT, tmp_path], text=True)
    assert output.splitlines() == ["Toto - Africa", "True"]
