"""Answers the endpoints that Spotify closed, by Spotify id and in its JSON, from the catalog."""

from playrec_db.spotify_api.artists import find_related_artists
from playrec_db.spotify_api.attributes import ATTRIBUTE_PARAMETERS, parse_attributes
from playrec_db.spotify_api.features import fetch_audio_features, fetch_track_features
from playrec_db.spotify_api.genres import list_genre_seeds
from playrec_db.spotify_api.ids import UnknownIdError
from playrec_db.spotify_api.recommendations import RecommendationRequest, recommend_tracks

__all__ = [
    "ATTRIBUTE_PARAMETERS",
    "RecommendationRequest",
    "UnknownIdError",
    "fetch_audio_features",
    "fetch_track_features",
    "find_related_artists",
    "list_genre_seeds",
    "parse_attributes",
    "recommend_tracks",
]
