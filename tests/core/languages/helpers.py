"""Helpers that the extractors' tests share."""


def read_spans(source, spans):
    """Return the text of each of `spans` in the string `source`."""
    return [source.encode()[start:end].decode() for start, end in spans]


def list_texts(pairs):
    return [pair.text for pair in pairs]
