"""Fits the tagger's name rates and trees to labelled requests."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple
from zlib import crc32

import lightgbm
import numpy as np

from playrec_db.query.text.tagger.features import SpanFeatures, list_contexts, pad_forms
from playrec_db.query.text.tagger.model import Label, StoredModel
from playrec_db.query.text.tagger.spans import Entity, LinkedText, Span, link_spans
from playrec_db.storage.queries import Queries
from playrec_db.training.tagger.requests import Annotation, Example

_BATCH_SIZE = 200
_FOLD_COUNT = 3
# A rarer word or context gets no rate.
_MIN_WORD_COUNT, _MIN_CONTEXT_COUNT = 30, 60
# People use words that no template has, so training hides this share of each request's words.
_WORD_DROPOUT = 0.2
# Of the spans that are neither linked nor near a name, this share is kept, and reweighted.
_EASY_NEGATIVE_RATE = 0.25
_TREE_COUNT = 120
_PARAMETERS = {
    "objective": "multiclass",
    "num_class": len(Label),
    "learning_rate": 0.15,
    "num_leaves": 24,
    "min_data_in_leaf": 40,
    "min_sum_hessian_in_leaf": 1,
    "max_delta_step": 2,
    "feature_fraction": 0.4,
    "lambda_l2": 20,
    "max_bin": 63,
    "force_row_wise": True,
    "deterministic": True,
    "verbose": -1,
}


class LabelledText(NamedTuple):
    text: LinkedText
    # The spans that are names.
    labels: dict[Span, Label]


def label_examples(queries: Queries, examples: Sequence[Example]) -> Iterator[LabelledText]:
    """Link `examples` to the catalog `queries`, and label their spans."""
    for start in range(0, len(examples), _BATCH_SIZE):
        batch = examples[start : start + _BATCH_SIZE]
        texts = link_spans(queries, [example.text for example in batch])
        yield from filter(None, map(_label_spans, batch, texts))


def fit_model(texts: Sequence[LabelledText], tree_count: int = _TREE_COUNT) -> StoredModel:
    """Return a model with `tree_count` trees for each label, fitted to `texts`."""
    # A text's rates come from the other folds. Its own names would leak into them.
    fold_rates = [
        _compute_rates([one for one in texts if _get_fold(one.text) != fold])
        for fold in range(_FOLD_COUNT)
    ]
    random = Random(0)
    blocks, labels, weights = [], [], []
    for text, names in texts:
        features, rows = SpanFeatures(_drop_words(text, random), fold_rates[_get_fold(text)]), []
        for span in text.spans:
            is_hard = span.entities or any(map(span.overlaps, names))
            if is_hard or random.random() < _EASY_NEGATIVE_RATE:
                row = features.compute(span)
                rows.append([*row.values()])
                labels.append(names.get(span, Label.NONE))
                weights.append(1 if is_hard else 1 / _EASY_NEGATIVE_RATE)
        blocks += [np.array(rows, np.float32)] if rows else []
    dataset = lightgbm.Dataset(np.concatenate(blocks), labels, weight=weights, feature_name=[*row])
    trees = lightgbm.train(_PARAMETERS, dataset, tree_count).model_to_string()
    return StoredModel(trees, _compute_rates(texts))


def _get_fold(text: LinkedText) -> int:
    """Return the fold of `text`, which its copies in any letter case share."""
    return crc32(text.text.lower().encode()) % _FOLD_COUNT


def _label_spans(example: Example, text: LinkedText) -> LabelledText | None:
    """Label the spans of `text` from `example`. Return None if a name has no span."""
    absent = [annotation for annotation in example.annotations if annotation.is_absent]
    for span in text.spans if absent else ():
        span.entities = [
            entity for entity in span.entities if not any(_hides(one, entity) for one in absent)
        ]
    spans = {(span.start, span.stop - 1): span for span in text.spans}
    labels = {}
    for annotation in example.annotations:
        indices = [
            index
            for index, token in enumerate(text.tokens)
            if token.is_word and token.start < annotation.end and annotation.start < token.end
        ]
        if not indices or (indices[0], indices[-1]) not in spans:
            return None
        span = spans[indices[0], indices[-1]]
        label = Label.ARTIST if annotation.kind == "artist" else Label.WORK
        entities = span.select("artist") if label is Label.ARTIST else span.select("song", "album")
        is_linked = any(annotation.number in (entity.number, None) for entity in entities)
        labels[span] = label if is_linked else Label.UNKNOWN
    return LabelledText(text, labels)


def _hides(annotation: Annotation, entity: Entity) -> bool:
    """Return whether the catalog would lack `entity` if it lacked the name of `annotation`."""
    if annotation.kind == "artist":
        return entity.artist_no == annotation.number
    return (entity.kind, entity.number) == (annotation.kind, annotation.number)


def _compute_rates(texts: Sequence[LabelledText]) -> dict[str, float]:
    """Return the share of names among each word's occurrences, and among each context's spans."""
    word_counts, context_counts, name_counts = Counter[str](), Counter[str](), Counter[str]()
    for text, names in texts:
        forms = pad_forms(text)
        word_counts.update(token.form for token in text.tokens if token.is_word)
        context_counts.update(
            context for span in text.spans for context in list_contexts(forms, span).values()
        )
        for span in names:
            name_counts.update(token.form for token in text.tokens[span.start : span.stop])
            name_counts.update(list_contexts(forms, span).values())
    return {
        key: round(name_counts[key] / count, 3)
        for counts, min_count in (
            (word_counts, _MIN_WORD_COUNT),
            (context_counts, _MIN_CONTEXT_COUNT),
        )
        for key, count in sorted(counts.items())
        if count >= min_count
    }


def _drop_words(text: LinkedText, random: Random) -> LinkedText:
    """Return `text` with some of its less common words made unknown to the rates."""
    tokens = [
        replace(token, form=f"?{token.form}")
        if token.is_word and token.zipf < 6 and random.random() < _WORD_DROPOUT
        else token
        for token in text.tokens
    ]
    return replace(text, tokens=tokens)
