"""A small sentence model in ONNX, which turns a few words into a vector of their meaning."""

import os
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MOST_TOKENS = 64
# Models of one language know 30,000 to 50,000 tokens, and multilingual ones over 100,000.
_ONE_LANGUAGES_TOKENS = 80_000
_ERRORS_ONLY = 3
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_starting = threading.Lock()


class SentenceModel:
    """Any encoder whose sentence vector is the mean of its tokens'. Threads may share it."""

    def __init__(self, network: bytes, tokenizer: str) -> None:
        from tokenizers import Tokenizer, Truncation

        editable = Tokenizer.from_str(tokenizer)
        editable.padding = None
        editable.truncation = Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = editable.compile()
        self.is_multilingual = self._tokenizer.get_vocab_size() > _ONE_LANGUAGES_TOKENS
        self._session = _start_session(network)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]

    def embed(self, text: str) -> NDArray[np.float32]:
        """A vector of length 1.

        One text at a time: a quantised model scales a batch as a whole, so that a text's vector
        would depend on the others.
        """
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        [tokens], *_ = self._session.run(None, {name: given[name] for name in self._inputs})
        vector: NDArray[np.float32] = tokens.mean(axis=0)
        return vector / np.linalg.norm(vector)

    def pieces(self, word: str) -> list[str]:
        """What the model cuts a word into. It has none for a script that it never saw."""
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        return self._tokenizer.decode_tokens(ids, skip_special_tokens=True)


def _start_session(network: bytes) -> Any:
    # ONNX Runtime reports to its makers unless this variable is set as it starts.
    with _starting:
        was_unset = _NO_TELEMETRY not in os.environ
        os.environ.setdefault(_NO_TELEMETRY, "1")
        try:
            import onnxruntime

            options = onnxruntime.SessionOptions()
            # A wish is too short to split between threads.
            options.intra_op_num_threads = 1
            options.log_severity_level = _ERRORS_ONLY
            return onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        finally:
            if was_unset:
                del os.environ[_NO_TELEMETRY]
