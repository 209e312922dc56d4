"""Opens a model directory with the backend for its version."""

import hashlib
import json
from pathlib import Path

from ..errors import TcidError
from .base import Scorer
from .cross_encoder import CrossEncoderScorer
from .lexical import scorer as lexical
from .manifest import MANIFEST_NAME, MODEL_VERSION, parse_manifest

SHIPPED_MODEL = Path(__file__).parent.parent / "models" / "default"


def load_scorer(directory: Path | None = None, *, use_disk_cache: bool = False) -> Scorer:
    """Return the scorer of the model in `directory`, by default the shipped one. Networks load on first use.

    With `use_disk_cache`, a version 3 model keeps its outputs in the user's cache directory. Raises `TcidError`.
    """
    hint = "name a directory that tcid-train wrote" if directory else "install tcid again"
    directory = directory or SHIPPED_MODEL
    manifest_path = directory / MANIFEST_NAME
    _require_file(manifest_path, hint)
    manifest_bytes = manifest_path.read_bytes()
    identity = hashlib.sha256(manifest_bytes).hexdigest()
    scorer: CrossEncoderScorer | lexical.LexicalScorer
    try:
        document = json.loads(manifest_bytes)
        if (version := int(document["version"])) == MODEL_VERSION:
            scorer = CrossEncoderScorer(directory, parse_manifest(document), identity, use_disk_cache=use_disk_cache)
        elif version == lexical.MODEL_VERSION:
            scorer = lexical.LexicalScorer(directory, document, identity)
        else:
            step = "train it again with `tcid-train all`" if version < MODEL_VERSION else "upgrade tcid"
            raise TcidError(f"the model in {directory} is version {version}, which this tcid cannot read; {step}")
    except KeyError, TypeError, ValueError:
        raise TcidError(f"the model is damaged: {manifest_path} is not a valid manifest; {hint}") from None
    for name in scorer.file_names:
        _require_file(directory / name, hint)
    return scorer


def _require_file(path: Path, hint: str) -> None:
    if not path.is_file():
        raise TcidError(f"the model is incomplete: {path} is missing; {hint}")
