from concurrent.futures import ThreadPoolExecutor

from playrec_db.charts.profile import plot_profile

CATALOG = {"energy": 0.6, "valence": 0.5}


def plot_energy(energy):
    return plot_profile({"energy": energy, "valence": 0.2}, CATALOG)


def test_concurrent_rendering_matches_sequential_rendering():
    expected = [plot_energy(0.1), plot_energy(0.9)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(plot_energy, [0.1, 0.9] * 2)) == expected * 2
    assert expected[0] != expected[1]
    assert expected[0].startswith(b"\x89PNG")
