"""Trains the cross-encoder, which reads a test or declaration together with its descriptions.

`steps` and all that it imports run on Python 3.12 with only torch, NumPy and safetensors, as GPU images lag behind.
"""

from pathlib import Path

VOCABULARY_DIRECTORY = Path(__file__).parent
"""Holds the `vocabulary.txt` that every trained model gets."""
