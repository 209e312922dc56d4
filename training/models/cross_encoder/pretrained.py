"""Converts answerdotai/ModernBERT-base (Apache-2.0) to the parameter names and vocabulary of `Network`."""

from collections.abc import Sequence
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from tokenizers import Tokenizer

from tcid.errors import TcidError
from tcid.scoring.encoding import SPECIAL_TOKENS, TYPE_IDS

from .checkpoints import State

MODEL_NAME = "answerdotai/ModernBERT-base"
_PARAMETER_NAMES = {
    "model.layers": "blocks",
    "attn_norm": "attention_norm",
    "attn.Wqkv": "qkv",
    "attn.Wo": "attention_output",
    "mlp.Wi": "mlp_input",
    "mlp.Wo": "mlp_output",
    "model.embeddings.norm": "embedding_norm",
    "model.embeddings.tok_embeddings": "token_embedding",
    "model.final_norm": "final_norm",
    "head.dense": "word_head.0",
    "head.norm": "word_head.2",
    "decoder.bias": "word_bias",
}
_SPECIAL_TEXTS = {"[pad]": "[PAD]", "[unk]": "[UNK]", "[mask]": "[MASK]", "[code]": "[SEP]", "[end]": "[SEP]"}
_SPECIAL_TEXTS |= {"[cut]": " ...", **{f"[{type_id}]": "[CLS]" for type_id in TYPE_IDS}}


def download_pretrained() -> Path:
    """Return the directory of `MODEL_NAME` in the Hugging Face cache, downloading it if needed."""
    try:
        return Path(snapshot_download(MODEL_NAME, allow_patterns=["*.json", "model.safetensors"]))
    except OSError as error:
        raise TcidError(f"cannot download {MODEL_NAME}: {error}") from None


def convert_pretrained(directory: Path, vocabulary: Sequence[str]) -> State:
    """Return the weights in `directory`. A word of `vocabulary` gets the mean embedding of its pretrained tokens."""
    state = {}
    for name, value in load_file(directory / "model.safetensors").items():
        for old, new in _PARAMETER_NAMES.items():
            name = name.replace(old, new)
        state[name] = value
    tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
    token_ids = [tokenizer.encode(_get_text(word), add_special_tokens=False).ids for word in vocabulary]
    for name in ("token_embedding.weight", "word_bias"):
        state[name] = torch.stack([state[name][ids].mean(0) for ids in token_ids])
    return state


def _get_text(word: str) -> str:
    if word in SPECIAL_TOKENS:
        return _SPECIAL_TEXTS.get(word, f" {word[1:-1]}")
    return word[2:] if word.startswith("##") else f" {word}"
