"""Runs an exported ONNX graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ..onnx_session import create_session

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


class Graph:
    """A graph that is loaded on first use, from a file or from its serialized bytes."""

    def __init__(self, stored: Path | bytes) -> None:
        self._stored = stored
        self._session: InferenceSession | None = None

    def load(self) -> InferenceSession:
        """Return the graph, ready to run. Several graphs can load at once, each on a thread."""
        self._session = self._session or create_session(self._stored)
        return self._session

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """Return the graph's outputs."""
        outputs: list[NDArray[Any]] = self.load().run(None, inputs)
        return outputs
