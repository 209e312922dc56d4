"""Loads a pre-trained encoder with its tokenizer."""

from logging import ERROR
from typing import Any

from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from tcid.errors import TcidError


def load_encoder(name: str, option_name: str) -> tuple[Any, Any]:
    """Return the tokenizer and the model `name`, from Hugging Face or a directory. Errors name `option_name`."""
    # Each load would list the weights of the unused heads.
    logging.set_verbosity(ERROR)
    try:
        return AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    except (OSError, ValueError) as error:
        raise TcidError(f"{option_name}: cannot load {name}: {error}") from None
