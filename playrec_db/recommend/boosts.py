"""Reorders a method's candidates by mood, trend and the listener's likes. No track is added."""

import hashlib
from dataclasses import replace

import numpy as np

from playrec_db.methods.als.score import Factors
from playrec_db.methods.base import Scores
from playrec_db.methods.numeric import normalize
from playrec_db.query.dates import get_trending
from playrec_db.query.moods import Mood, parse_mood
from playrec_db.query.resolve import ResolvedRequest
from playrec_db.query.seeds import Query
from playrec_db.recommend.rerank import CandidateList
from playrec_db.storage.index import Index
from playrec_db.storage.queries import to_json

# The rank of a candidate with a cosine of 1 to a liked song is divided by this...
_MAX_LIKE_BOOST = 2.5
# ...unless its score is below this share of the top ten's median.
_MIN_RELATIVE_SCORE = 0.2
# A rank is divided by this power of the trending score.
_TRENDING_POWER = 3
# The upper bound of the noise that shuffling adds to a mood score.
_MAX_SHUFFLE_NOISE = 0.06


def apply_boosts(
    index: Index, candidates: CandidateList, resolved: ResolvedRequest
) -> CandidateList:
    """Reorder `candidates` by the mood, the shuffle seed and the likes of `resolved`."""
    scores, preferences = candidates.scores, resolved.preferences
    is_scored_by_mood = resolved.is_mood_only and candidates.request_id is not None
    if resolved.constraints.trending:
        scores = _boost_trending(index, scores)
    if resolved.constraints.mood and not is_scored_by_mood:
        mood = parse_mood(resolved.constraints.mood)
        scores = _boost_mood(index, scores, mood, explains_all=resolved.is_mood_only)
    if resolved.is_mood_only and preferences.shuffle_seed:
        scores = _shuffle(scores, preferences.shuffle_seed)
    if preferences.likes.has_terms and index.has_model("factors"):
        scores = _boost_likes(index, scores, preferences.likes)
    return replace(candidates, scores=scores)


def _boost_mood(index: Index, scores: Scores, mood: Mood, explains_all: bool) -> Scores:
    """Rescore by the fit to `mood`, and drop the tracks that lack its features.

    The fit is a track's reason if `explains_all`, or if its features are estimates.
    """
    rows = index.fetch_rows(
        "queries/serve/mood_fit",
        track_nos=to_json(scores.track_nos.tolist()),
        raised=to_json(mood.raised),
        lowered=to_json(mood.lowered),
    )
    track_nos = np.array([track_no for track_no, *_ in rows], scores.track_nos.dtype)
    mood_scores = np.array([score for _, score, *_ in rows])
    reasons = [reason if explains_all or is_estimate else "" for *_, is_estimate, reason in rows]
    return Scores(track_nos, mood_scores, reasons)


def _boost_trending(index: Index, scores: Scores) -> Scores:
    """Promote each track of `scores`, all of which are trending, by its trending score."""
    boosts = get_trending(index).scores[scores.track_nos] ** _TRENDING_POWER
    return scores.take(np.argsort((np.arange(len(boosts)) + 20) / boosts, kind="stable"))


def _boost_likes(index: Index, scores: Scores, likes: Query) -> Scores:
    """Promote each track by its highest cosine to a song of `likes`."""
    factors = Factors.load(index)
    vectors = normalize(factors.embed_tracks(index, scores.track_nos))
    cosines = (vectors @ normalize(factors.embed_seeds(likes.seeds)).T).max(axis=1, initial=0)
    if len(cosines):
        cosines *= scores.scores >= _MIN_RELATIVE_SCORE * np.median(scores.scores[:10])
    boosted_ranks = (np.arange(len(cosines)) + 5) / _MAX_LIKE_BOOST**cosines
    return scores.take(np.argsort(boosted_ranks, kind="stable"))


def _shuffle(scores: Scores, seed: str) -> Scores:
    """Reorder by score plus noise from `seed`, since a mood's top tracks fit about equally."""
    key = int.from_bytes(hashlib.sha256(seed.encode(errors="replace")).digest()[:8])
    # The noise is a hash of the track, so that a deeper retrieval keeps the same order.
    hashes = (scores.track_nos.astype(np.uint64) + np.uint64(1)) * np.uint64(key | 1)
    hashes = (hashes ^ hashes >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    noise = _MAX_SHUFFLE_NOISE * (hashes / 2.0**64)
    return scores.take(np.argsort(-scores.scores - noise, kind="stable"))
