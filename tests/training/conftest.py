"""Tiny models, so that no test here depends on the shipped weights."""

import pytest
import torch

from tcid.scoring.encoding import TYPE_IDS
from tcid.scoring.manifest import TypeSettings
from tcid_training.models.cross_encoder.model_directory import write_model_directory
from tcid_training.models.cross_encoder.network import Network, NetworkConfig
from tcid_training.models.cross_encoder.tokenization import load_tokenizer

from .repositories import create_corpus, run_training


@pytest.fixture(scope="session")
def silent_model(tmp_path_factory):
    """A model directory with random weights, which reports nothing."""
    torch.manual_seed(0)
    directory, stems = tmp_path_factory.mktemp("silent"), torch.tensor(load_tokenizer()[1])
    configs = {
        "tiny": NetworkConfig(16, 1, 16, "G"),
        "small": NetworkConfig(24, 1, 24, "G"),
        "medium": NetworkConfig(32, 2, 32, "G"),
    }
    networks = {name: Network(config, stems) for name, config in configs.items()}
    for network in networks.values():
        torch.nn.init.normal_(network.token_embedding.weight, std=0.05)
        torch.nn.init.normal_(network.feature_embedding, std=0.05)
    settings = TypeSettings([-99.0, -99.0], 1.0, 0.0, dict.fromkeys(("low", "normal", "high"), 1.1))
    write_model_directory(directory, networks, dict.fromkeys(TYPE_IDS, settings), {})
    return directory


@pytest.fixture
def silent_shipped_model(silent_model, monkeypatch):
    monkeypatch.setattr("tcid.scoring.loader.SHIPPED_MODEL", silent_model)


@pytest.fixture(scope="session")
def corpus_directory(tmp_path_factory):
    """A generated corpus, cloned, mined and packed."""
    create_corpus(directory := tmp_path_factory.mktemp("corpus"))
    assert run_training(directory, "clone", "mine", "weak") == 0
    return directory


@pytest.fixture(scope="session")
def trained_model(corpus_directory, silent_model):
    """A model directory that has learnt the generated corpus."""
    options = f"--model={silent_model}", "--examples=3000", "--finetune-examples=4000", "--distill-examples=5000"
    assert run_training(corpus_directory, "pretrain", *options, "--rate-factor=400") == 0
    assert run_training(corpus_directory, "finetune", *options, "--rate-factor=1000") == 0
    assert run_training(corpus_directory, "distill", "rank", "thresholds", "export", *options, "--rate-factor=100") == 0
    return corpus_directory / "model"
