"""Easy data augmentation (Wei and Zou 2019): one altered copy of a text, which keeps its label."""

from collections.abc import Callable, Sequence
from random import Random

from nltk.corpus import wordnet
from spacy.lang.en.stop_words import STOP_WORDS

from tcid.errors import TcidError

SynonymLookup = Callable[[str], Sequence[str]]

_EDIT_RATE = 0.1
"""The fraction of a text's words that one operation changes."""


def get_wordnet_synonyms(word: str) -> list[str]:
    """Return the WordNet synonyms of every sense of `word`."""
    try:
        names = {name.lower() for sense in wordnet.synsets(word) for name in sense.lemma_names()}
    except LookupError:
        raise TcidError("WordNet is missing; run `python -m nltk.downloader wordnet`, or set NLTK_DATA") from None
    return sorted(name.replace("_", " ").replace("-", " ") for name in names - {word})


def augment_text(text: str, get_synonyms: SynonymLookup, random: Random) -> str:
    """Return `text` after one random operation: synonym replacement, insertion, swap or deletion."""
    if not (words := text.split()):
        return text
    edit_count = max(1, int(_EDIT_RATE * len(words)))
    synonyms_by_word = {
        word: candidates for word in words if word not in STOP_WORDS and (candidates := get_synonyms(word))
    }
    match random.choice(("replace", "insert", "swap", "delete")):
        case "replace":
            replacements = {
                word: random.choice(synonyms_by_word[word])
                for word in random.sample([*synonyms_by_word], min(edit_count, len(synonyms_by_word)))
            }
            words = [replacements.get(word, word) for word in words]
        case "insert" if synonyms_by_word:
            for word in random.choices([*synonyms_by_word], k=edit_count):
                words.insert(random.randrange(len(words) + 1), random.choice(synonyms_by_word[word]))
        case "swap" if len(words) > 1:
            for _ in range(edit_count):
                left, right = random.sample(range(len(words)), 2)
                words[left], words[right] = words[right], words[left]
        case "delete":
            words = [word for word in words if random.random() >= _EDIT_RATE] or [random.choice(words)]
    return " ".join(words)
