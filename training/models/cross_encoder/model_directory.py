"""Reads and writes model directories, and holds the step `export`."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tcid.errors import TcidError
from tcid.scoring.encoding import TYPE_IDS
from tcid.scoring.manifest import (
    MANIFEST_NAME,
    MODEL_VERSION,
    VOCABULARY_NAME,
    Manifest,
    TypeSettings,
    parse_manifest,
    serialize_manifest,
)

from ...common.logit_files import STUDENT_NAMES
from ...common.run_config import RunConfig
from ...evaluation.calibration import PRECISION_TARGETS, UNREACHABLE_THRESHOLD, Calibration
from . import VOCABULARY_DIRECTORY
from .checkpoints import get_checkpoint
from .export import export_network, import_network
from .network import Network

_DISABLED_SETTINGS = TypeSettings(
    [0.0] * (len(STUDENT_NAMES) - 1), 1.0, 0.0, dict.fromkeys(PRECISION_TARGETS, UNREACHABLE_THRESHOLD)
)


def read_manifest(directory: Path) -> Manifest:
    """Return the manifest of the model `directory`."""
    try:
        document = json.loads((directory / MANIFEST_NAME).read_bytes())
        if document["version"] != MODEL_VERSION:
            raise TcidError(
                f"{directory} is a version {document['version']} model, and training can only start from version "
                f"{MODEL_VERSION}; to retrain a version 2 model, run `tcid-train clone all --labels DIRECTORY`"
            )
        return parse_manifest(document)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise TcidError(f"{directory} is not a model directory: {error}") from None


def import_networks(directory: Path) -> dict[str, Network]:
    """Return the networks of the model `directory` by name, cheapest first."""
    return {Path(name).stem: import_network(directory / name) for name in read_manifest(directory).networks}


def write_model_directory(
    output_directory: Path,
    networks: Mapping[str, Network],
    types: Mapping[str, TypeSettings],
    provenance: Mapping[str, Any],
    vocabulary_directory: Path = VOCABULARY_DIRECTORY,
) -> str:
    """Write a model to `output_directory`. The files are staged first, so that a failed export changes nothing."""
    output_directory.mkdir(parents=True, exist_ok=True)
    file_names = [f"{name}.onnx" for name in networks]
    with TemporaryDirectory(dir=output_directory) as staging_name:
        staging_directory = Path(staging_name)
        shutil.copyfile(vocabulary_directory / VOCABULARY_NAME, staging_directory / VOCABULARY_NAME)
        for file_name, network in zip(file_names, networks.values(), strict=True):
            export_network(network, staging_directory / file_name)
        content = b"".join((staging_directory / name).read_bytes() for name in (VOCABULARY_NAME, *file_names))
        manifest = Manifest(file_names, hashlib.sha256(content).hexdigest(), types, provenance)
        (staging_directory / MANIFEST_NAME).write_text(serialize_manifest(manifest), "utf-8")
        for name in (VOCABULARY_NAME, *file_names, MANIFEST_NAME):
            (staging_directory / name).replace(output_directory / name)
    return f"{len(content) / 1e6:.1f} MB in {output_directory}"


def export_model(config: RunConfig, output: Path) -> str:
    """Write the students to the model directory `output`, with the settings that `thresholds` chose.

    A type without those keeps the settings of the model that training started from, or else reports nothing.
    """
    checkpoints = {name: get_checkpoint(config.work_directory, name) for name in STUDENT_NAMES}
    networks = {name: checkpoint.read_network() for name, checkpoint in checkpoints.items()}
    calibration: Calibration = config.artifacts.load("thresholds", "calibration")
    if calibration.network_names != list(STUDENT_NAMES):
        raise TcidError(
            f"the thresholds are for the networks {', '.join(calibration.network_names)}; "
            "run `tcid-train rank thresholds` for the networks to export"
        )
    metadata = checkpoints[STUDENT_NAMES[-1]].read_metadata()
    base = metadata.get("base")
    inherited = read_manifest(Path(base)).types if base else {}
    types = dict.fromkeys(TYPE_IDS, _DISABLED_SETTINGS) | dict(inherited) | calibration.settings
    provenance = {"device": metadata.get("device"), "seed": metadata.get("seed"), "validation": calibration.counts}
    summary = write_model_directory(output, networks, types, provenance)
    if uncalibrated := ", ".join(type_id for type_id in TYPE_IDS if type_id not in calibration.settings):
        return (
            f"{summary}; {f'the thresholds of {base} are kept' if base else 'nothing is reported'} for {uncalibrated}"
        )
    return summary
