"""Build Markdown in which repository text cannot become a mention, a link or HTML, or escape its block."""

from collections.abc import Sequence

from tcid.core.formatting import build_fence

MAX_LIST_BYTES = 18_000  # Three lists fit in GitHub's limit of 65,535 for a body.


def format_code_block(text: str, info: str = "text") -> str:
    """Return `text` as a fenced code block with the info string `info`."""
    fence = build_fence(text, 3)
    return f"{fence}{info}\n{text}\n{fence}"


def format_list(items: Sequence[str]) -> str:
    """Return the single-line `items` as a bullet list. Items beyond `MAX_LIST_BYTES` are replaced by their count."""
    lines = []
    byte_count = 0
    for index, item in enumerate(items):
        byte_count += len(f"- {item}\n".encode())
        if byte_count > MAX_LIST_BYTES:
            lines.append(f"- and {len(items) - index} more")
            break
        lines.append(f"- {item}")
    return "\n".join(lines)


def format_section(heading: str, items: Sequence[str]) -> str:
    """Return `items` as a list under `heading`, or an empty string if there are none."""
    return join_paragraphs(heading, format_list(items)) if items else ""


def join_paragraphs(*paragraphs: str) -> str:
    """Join the non-empty `paragraphs` with blank lines."""
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
