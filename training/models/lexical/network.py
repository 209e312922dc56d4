"""The network: a small transformer over a description's words, which attends to the outline of its code.

For each word it gives the log odds that this is the mistake, and points to the code's term that belongs there.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tcid.scoring.lexical.encoding import MAX_WORDS, OWN_FEATURES, SIBLING_FEATURES
from tcid.scoring.lexical.outline import ROLES

_WIDTH = 80
_HEADS = 4
_LAYERS = 3
_MASKED = -1e4


class Output(NamedTuple):
    """The result for a batch of pairs."""

    odds: Tensor
    """By pair, slot of the description and kind of odds."""
    pointers: Tensor
    """By pair, slot of the description and slot of the outline: log probabilities."""


class Network(nn.Module):
    """Takes the arrays of `Padder.inputs`."""

    def __init__(self, terms: int, width: int = _WIDTH, layers: int = _LAYERS) -> None:
        super().__init__()
        self.terms = nn.Embedding(terms, width)
        self.places = nn.Embedding(MAX_WORDS + 1, width)
        self.roles, self.marks = nn.Embedding(2 * len(ROLES), width), nn.Embedding(256, width)
        for table in (self.terms, self.places, self.roles, self.marks):
            nn.init.normal_(table.weight, std=0.3)
        self.features = nn.Linear(OWN_FEATURES + SIBLING_FEATURES, width)
        self.word_window = _Window(width, 1)
        self.code_windows = nn.ModuleList([_Window(width, 1), _Window(width, 2)])
        self.memory = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.odds, self.pointer = nn.Linear(width, 2), nn.Linear(width, width)
        nn.init.constant_(self.odds.bias, -3)
        self.pointer_relations = nn.Parameter(torch.zeros(3))

    @torch.no_grad()
    def copy_odds(self, source: int, target: int) -> None:
        """Start one kind of odds from what another has learnt, made lower: few real descriptions are wrong."""
        self.odds.weight[target] = self.odds.weight[source] * 0.8
        self.odds.bias[target] = self.odds.bias[source] - 3

    def forward(self, words: Tensor, features: Tensor, code: Tensor, roles: Tensor, marks: Tensor) -> Output:
        """Score a batch. What pads a pair has no effect on its result."""
        said, coded = _Slots(words > 0), _Slots(code > 0)
        text = self.terms(said.pack(words) % 65536) + self.features(said.pack(features) / 255)
        text = self.word_window(text + self.places(said.places), said)
        outline = self.terms(coded.pack(code) % 65536)
        outline = outline + self.roles(coded.pack(roles).int()) + self.marks(coded.pack(marks).int())
        for window in self.code_windows:
            outline = window(outline, coded)
        memory, relations = self.memory(outline), _relations(words, code)
        sight = _sight(said, coded, relations)
        for layer in self.layers:
            text = layer(text, memory, sight)
        text, keys = self.norm(text), memory[:, : self.pointer.out_features]
        pointers = said.unpack(self.pointer(text)) @ coded.unpack(keys).transpose(1, 2)
        pointers = pointers / self.pointer.out_features**0.5
        pointers = pointers + (relations * (4 * self.pointer_relations[:, None, None])).sum(dim=1)
        return Output(
            torch.where(said.present[..., None], said.unpack(self.odds(text)).float(), _MASKED),
            torch.where(coded.present[:, None], pointers.float(), _MASKED).log_softmax(dim=-1),
        )


class _Slots:
    """One side of a batch. A third of it is padding, so all but attention works on packed rows, one for each slot."""

    def __init__(self, present: Tensor) -> None:
        self.present = present
        self._taken = present.flatten().nonzero()[:, 0]
        self.places = self._taken % present.shape[1]
        self.pairs = self._taken // present.shape[1]
        self.rows = present.flatten().long().cumsum(0).reshape_as(present) - 1
        """By pair and slot. Padding repeats the pair's last row."""

    def pack(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self._taken)

    def unpack(self, packed: Tensor) -> Tensor:
        return functional.embedding(self.rows, packed)

    def around(self, step: int) -> Tensor:
        """Return each row between those a step away, counted from 1, with 0 where the pair has none."""
        numbers = functional.pad((self.rows + 1) * self.present, (step, step))
        return self.pack(torch.stack([numbers[:, : -2 * step], numbers[:, step:-step], numbers[:, 2 * step :]], dim=2))


class _Sight(NamedTuple):
    """What each word attends to: the words of its pair, then the code. Indexes count the heads' shares of rows."""

    queries: Tensor
    keys: Tensor
    values: Tensor
    answers: Tensor
    """For each word and head, its place in attention's result."""
    relations: Tensor
    """By pair: each relation, then the mask of padding, over every word and all that it attends to."""


def _sight(said: _Slots, coded: _Slots, relations: Tensor) -> _Sight:
    heads, size = torch.arange(_HEADS, device=relations.device), said.rows.shape[1]
    rows = torch.cat([said.rows, coded.rows + said.places.shape[0]], dim=1)
    keys = rows[:, None] * (2 * _HEADS) + heads[:, None]
    relations = functional.pad(relations, (size, 0))
    padding = torch.where(torch.cat([said.present, coded.present], dim=1), 0.0, _MASKED)[:, None, None]
    return _Sight(
        said.rows[:, None] * _HEADS + heads[:, None],
        keys,
        keys + _HEADS,
        (said.pairs[:, None] * _HEADS + heads) * size + said.places[:, None],
        torch.cat([relations, padding.expand(-1, -1, size, -1)], dim=1).flatten(2),
    )


def _relations(words: Tensor, code: Tensor) -> Tensor:
    """For each word and each term of the code: whether they are the same, and the ones before, and those after."""
    same = ((words[:, :, None] == code[:, None, :]) & (words[:, :, None] > 0)).float()
    before = functional.pad(same[:, :-1, :-1], (1, 0, 1, 0))
    after = functional.pad(same[:, 1:, 1:], (0, 1, 0, 1))
    return torch.stack([same, before, after], dim=1)


class _Window(nn.Module):
    """Mixes into each slot the two that stand a step away."""

    def __init__(self, width: int, step: int) -> None:
        super().__init__()
        self.step, self.mix = step, nn.Linear(3 * width, width)

    def forward(self, states: Tensor, slots: _Slots) -> Tensor:
        numbered = torch.cat([states.new_zeros(1, self.mix.out_features), states])
        mixed: Tensor = self.mix(functional.embedding(slots.around(self.step), numbered).flatten(1))
        return states + mixed.relu()


class _Layer(nn.Module):
    """Lets each word attend to the other words and to the code, drawn to the terms that are related to it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.gather = nn.Linear(width, width)
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.relations = nn.Parameter(torch.eye(_HEADS, 3) / 2)

    def forward(self, text: Tensor, memory: Tensor, sight: _Sight) -> Tensor:
        share = self.width // _HEADS
        asked, own = self.project(text).split([self.width, 2 * self.width], dim=1)
        known = torch.cat([own, memory]).reshape(-1, share)
        queries = functional.embedding(sight.queries, asked.reshape(-1, share))
        scores = queries @ functional.embedding(sight.keys, known).transpose(2, 3) * share**-0.5
        drawn = torch.cat([8 * self.relations, self.relations.new_ones(_HEADS, 1)], dim=1) @ sight.relations
        seen = (scores + drawn.reshape_as(scores)).softmax(dim=-1) @ functional.embedding(sight.values, known)
        gathered: Tensor = self.gather(functional.embedding(sight.answers, seen.reshape(-1, share)).flatten(1))
        text = text + gathered
        thought: Tensor = self.think(text)
        return text + thought
