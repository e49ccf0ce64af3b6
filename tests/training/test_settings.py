import pytest

from playrec_db import PlayrecError
from playrec_db.training.settings import TrainSettings


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"track_clusters": 0}, "track_clusters must be a whole number from 1 to 5,000, got 0"),
        ({"als_factors": 0}, "als_factors must be a whole number from 1 to 2,048"),
        ({"als_terms": 1.5}, "als_terms must be a whole number .* got 1.5"),
        ({"als_terms": "8"}, "als_terms must be a whole number"),
        ({"als_terms": True}, "als_terms must be a whole number"),
        ({"als_confidence": float("nan")}, "als_confidence must be a number from 0.001 to 10,000"),
        (
            {"minmax_least_k": 11},
            r"minmax_least_k must be at most minmax_greatest_k \(10\), got 11",
        ),
        ({"speed": 11}, "no setting 'speed': choose from als_factors"),
    ],
)
def test_invalid_setting_is_rejected(values, message):
    with pytest.raises(PlayrecError, match=message):
        TrainSettings.from_values(values)


def test_whole_float_is_converted_to_int():
    assert repr(TrainSettings.from_values({"als_factors": 8.0}).als_factors) == "8"


def test_recorded_settings_round_trip():
    settings = TrainSettings(playlists_per_term=77, track_clusters=3)
    assert TrainSettings.from_record(settings.model_dump() | {"shape": "abc"}) == settings


def test_record_with_nested_audio_settings_is_read():
    record = {"als_factors": 0, "als_terms": 9, "audio": {"track_clusters": 3, "removed": 1}}
    assert TrainSettings.from_record(record) == TrainSettings(als_terms=9, track_clusters=3)
