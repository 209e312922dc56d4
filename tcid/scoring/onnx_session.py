"""Runs one exported network. `tcid_training.models.cross_encoder.export` documents its inputs and outputs."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import TcidError
from .encoding import InputSequence

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from onnxruntime import InferenceSession

LABEL_COLUMN, TOKEN_COLUMN = 1, 2


def create_session(graph: Path | bytes) -> InferenceSession:
    """Load `graph`, or raise `TcidError`. It runs on the calling thread, so it is safe in a process that forks."""
    # The official builds report their use to Microsoft unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # slow to import, and a run that scores no pair never needs it

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # Input shapes vary.
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no base class.
        name = graph if isinstance(graph, Path) else "a serialized graph"
        raise TcidError(f"the model is damaged: cannot load {name}: {error}") from None


class OnnxNetwork:
    """A cross-encoder network that is loaded on first use."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def session(self) -> InferenceSession:
        """The loaded network. Raises `TcidError` if its file is invalid."""
        return create_session(self._path)

    def run(
        self, sequence: InputSequence, word_positions: Sequence[int] = (), word_indices: Sequence[int] = ()
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return the logits by position, and those of the vocabulary's `word_indices` at `word_positions`."""
        session = self.session
        import numpy as np

        inputs = {
            "tokens": sequence.tokens,
            "segments": sequence.segments,
            "word_positions": word_positions,
            "word_indices": word_indices,
        }
        logits, word_logits = session.run(None, {name: np.array(row, np.int64) for name, row in inputs.items()})
        return logits, word_logits
