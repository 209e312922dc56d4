"""Writes a model folder."""

import json
import shutil
from pathlib import Path

import numpy as np

from tcid.scoring.lexical.readings import LANGUAGES
from tcid.scoring.lexical.scorer import MODEL_VERSION

from ...common.run_config import RunConfig
from ...corpus.repositories import FOLD_COUNT
from .graphs import export_trees
from .ranking import load_ranked

_CHECKED_ROWS = 5000


def export(config: RunConfig, output: Path) -> str:
    """Write the model. It is staged in the work folder first, so that a failure leaves the old one whole."""
    staged = config.work_directory / "export"
    manifest: dict[str, object] = {"version": MODEL_VERSION, "seed": config.seed}
    for language in LANGUAGES:
        (staged / language).mkdir(parents=True, exist_ok=True)
        table = load_ranked(config, language).table
        rows = np.ascontiguousarray(table.rows[:: max(1, len(table.rows) // _CHECKED_ROWS)])
        network, gate = config.artifacts.load("finetune", f"{language}-{FOLD_COUNT}")
        np.savez_compressed(staged / language / "lexicon.npz", **config.artifacts.load("lexicon", language))
        (staged / language / "network.onnx").write_bytes(network)
        (staged / language / "trees.onnx").write_bytes(export_trees(config.artifacts.load("trees", language), rows))
        manifest[language] = config.artifacts.load("thresholds", language) | {"gate": gate, "features": table.columns}
    (staged / "config.json").write_text(json.dumps(manifest, indent=2) + "\n")
    shutil.copytree(staged, output, dirs_exist_ok=True)
    size = sum(path.stat().st_size for path in staged.rglob("*") if path.is_file())
    return f"{size / 1e6:.1f} MB in {output}"
