"""The DeClutter paper's systems, on made-up comments, with a tiny BERT and a few word vectors."""

from random import Random

import nltk
import numpy as np
import pytest
import spacy
import torch
from nltk.corpus import LazyCorpusLoader, WordNetCorpusReader
from transformers import BertConfig, BertModel, BertTokenizer

from tcid.errors import TcidError
from tcid_training.papers.config import PaperConfig
from tcid_training.papers.datasets import DeclutterComment
from tcid_training.papers.liu2020 import augmentation, experiment
from tcid_training.papers.liu2020.bert import Bert
from tcid_training.papers.liu2020.context_features import Context, read_contexts
from tcid_training.papers.liu2020.settings import BertSettings, DeclutterSettings

CPU = torch.device("cpu")
NOUNS = ["width", "height", "name", "colour"]
REASONS = ["cached", "because", "slow", "windows", "locks", "files", "never", "retry"]


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    directory, words = (
        tmp_path_factory.mktemp("parts"),
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "set", *NOUNS, *REASONS],
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    BertModel(
        BertConfig(vocab_size=len(words), initializer_range=0.2, hidden_dropout_prob=0.0, **sizes)
    ).save_pretrained(directory / "bert")
    BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(directory / "bert")
    language = spacy.blank("en")
    for word, vector in {"width": (1, 0), "height": (0, 1), "slow": (-1, 0)}.items():
        language.vocab.set_vector(word, np.array(vector, np.float32))
    language.to_disk(directory / "vectors")
    return DeclutterSettings(
        BertSettings(str(directory / "bert"), layers=2, epochs=15, rate=5e-3), str(directory / "vectors")
    )


def comment(text, source, line=1, type="Line", flagged=False):
    return DeclutterComment(text, type, "Box.java", line, source.encode(), flagged)


def test_every_system_learns_an_easy_task_and_only_what_a_setting_touches_is_trained_again(
    settings, tmp_path, monkeypatch
):
    monkeypatch.setattr(augmentation, "get_wordnet_synonyms", lambda word: ["files"] if word == "windows" else [])
    random, config, comments = Random(0), PaperConfig(tmp_path, tmp_path, tmp_path, device="cpu"), []
    for n in range(40):
        text = " ".join(random.sample(REASONS, 4) if n % 4 else ["Set", random.choice(NOUNS)])
        comments.append(
            comment(text, f"// {text}\nset{text.split()[1].title() if n % 4 == 0 else ''}(1);", flagged=n % 4 == 0)
        )
    results = experiment.evaluate_systems(config, comments, [0], settings)
    assert [result.name for result in results] == [*experiment.PUBLISHED_TEST]
    assert [result.name for result in results if result.compute_mean("f1") < 0.8] == []

    kept = {path: path.stat().st_mtime_ns for path in (tmp_path / "declutter").iterdir()}
    experiment.evaluate_systems(config, comments, [0], settings._replace(bert=settings.bert._replace(epochs=1)))
    fresh = [path.name for path in (tmp_path / "declutter").iterdir() if kept.get(path) != path.stat().st_mtime_ns]
    assert sorted(name.partition("-")[0] for name in fresh) == ["augmented"] * 5 + ["bert"] * 5


@pytest.mark.parametrize("layers", [None, 1, 3])
def test_bert_without_padding_computes_what_the_library_does(settings, layers):
    texts, name = ["set width", "", "cached because slow windows locks files", "set"], settings.bert.name
    bert = Bert(settings.bert._replace(layers=layers, tokens=6), CPU)
    padded = BertTokenizer.from_pretrained(name)(
        texts, padding=True, truncation=True, max_length=6, return_tensors="pt"
    )
    expected = BertModel.from_pretrained(name)(**padded).pooler_output
    torch.testing.assert_close(
        bert.create_classifier().eval().pool_texts(bert.encode_texts(texts)), expected, atol=1e-4, rtol=0
    )


def test_one_fold_teaches_the_next_nothing(settings):
    bert, texts = Bert(settings.bert._replace(layers=None, epochs=2), CPU), ["set width", "never retry"]
    first, second = (bert.classify(texts, np.array([True, False]), texts, 0) for _ in range(2))
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (comment("The width", "/**\r\n * The width\r\n */\r\n\r\nint getWidth();", type="Javadoc"), (1, 1, 4, 2, 1)),
        (comment("slow", "int a;\n// slow\n// height\nint width; // slow", line=2), (-1, 0, 2, 1, 2)),
        (comment("width height", 'f("//", width); /* width height */', type="Block"), (0.5**0.5, 0.5, 0, 2, 3)),
        (comment("the", "// the", line=9), (0, 0, 0, 1, 2)),
    ],
)
def test_a_comment_is_compared_with_the_next_line_that_has_code(settings, found, expected):
    assert tuple(read_contexts([found], settings.vectors)[0]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("share", "lexical", "semantic", "decides"),
    [
        (0.9, 0.6, 0.0, "bert"),
        (0.1, 0.6, 0.0, "bert"),
        (0.75, 0.6, 0.5, "context"),
        (0.25, 0.6, 0.5, "context"),
        (0.9, 0.7, 0.5, "context"),
        (0.1, 0.0, -0.1, "context"),
    ],
)
def test_context_decides_in_the_papers_three_cases(share, lexical, semantic, decides):
    (answer,) = experiment.combine_predictions(
        np.array([share]), np.array([share < 0.5]), [Context(semantic, lexical, 1, 1, 1)]
    )
    assert decides == ("bert" if answer == (share > 0.5) else "context")


def test_augmentation_makes_one_of_its_four_alterations_and_spares_stop_words():
    synonyms = {"the": ["a"], "width": ["breadth"]}.get
    made = {augmentation.augment_text("the width", synonyms, Random(seed)) for seed in range(400)}
    inserted = {"breadth the width", "the breadth width", "the width breadth"}
    assert made == {"the breadth", "width the", "the", "width", "the width"} | inserted
    assert augmentation.augment_text("", synonyms, Random(0)) == ""


def test_a_missing_part_is_named_with_its_cure(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(augmentation, "wordnet", LazyCorpusLoader("wordnet", WordNetCorpusReader, None))
    with pytest.raises(TcidError, match="downloader wordnet"):
        augmentation.get_wordnet_synonyms("width")
    with pytest.raises(TcidError, match="spacy download"):
        read_contexts([], str(tmp_path))
    with pytest.raises(TcidError, match="--bert: cannot load"):
        Bert(BertSettings(str(tmp_path)), CPU)
    with pytest.raises(TcidError, match="has only 3"):
        Bert(settings.bert._replace(layers=4), CPU)
