"""The options of `tcid-train`."""

import argparse
import math
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..common.languages import LANGUAGES
from ..common.run_config import DEFAULT_DATA_DIRECTORY
from ..papers.config import NETWORKS, OWN_NETWORKS, STRATEGIES, ExperimentConfig
from ..papers.liu2020.settings import BertSettings, DeclutterSettings


def _parse_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _parse_positive_number(text: str, limit: float = math.inf) -> float:
    with suppress(ValueError):
        if 0 < float(text) < limit:
            return float(text)
    bounds = "above 0" if limit == math.inf else f"between 0 and {limit}"
    raise argparse.ArgumentTypeError(f"{text!r} is not a number {bounds}")


def _count_usable_cores() -> int:
    # `os.process_cpu_count` is missing from Python 3.12, on which the GPU steps must run.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def create_parser(purposes: Mapping[str, str]) -> argparse.ArgumentParser:
    """Return the parser, given the `purposes` of the steps by name."""
    parser = argparse.ArgumentParser(
        prog="tcid-train",
        description="Train tcid's model.",
        epilog="steps:\n" + "\n".join(f"  {name:12}{purpose}" for name, purpose in purposes.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add_directory = partial(add, type=Path, metavar="DIRECTORY")
    add("steps", nargs="+", choices=purposes, metavar="STEP", help="the steps to run, in order")
    add_directory("--repos", default=os.environ.get("TCID_REPOS", "build/repos"), help="the clones ($TCID_REPOS)")
    add_directory("--data", default=DEFAULT_DATA_DIRECTORY, help="repositories.tsv, labels/ and rewrites/")
    add("--add", type=Path, action="append", metavar="CLONE", help="train on a repository of your own as well")
    add_directory("--labels", help="your own label files")
    add_directory("--work", default="build/training", help="each step's results (%(default)s)")
    add_directory("--output", default="build/model", help="the model directory to write (%(default)s)")
    add_directory(
        "--model", help="the version 3 model that adapt or the cross-encoder starts from; the model for assign"
    )
    add("--scores", type=Path, metavar="FILE", help="a score table for thresholds, evaluate and select (rank's)")
    add("--language", choices=LANGUAGES, help="use only the repositories of this language")
    add("--seed", type=int, default=0, help="seed of every random choice (%(default)s)")
    add("--jobs", type=_parse_count, default=_count_usable_cores(), help="cores to use (all)")
    add("--resume", action="store_true", help="continue from the results and checkpoints in the work directory")
    add("--count", type=_parse_count, default=1000, help="pairs for select, or fixes for --judge (%(default)s)")
    add("--judge", action="store_true", help="clone and evaluate for the judge at $TCID_JUDGE_URL")
    add("--host", default="https://github.com", help="where clone finds OWNER/NAME (%(default)s)")
    add("--present", action="store_true", help="use only the repositories that have a clone")
    _add_training_options(parser)
    _add_thesis_options(parser)
    _add_reproduce_options(parser)
    _add_study_options(parser)
    return parser


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    description = (
        "By default, pretrain takes 2,700,000 examples. The other limits and --rate-factor are for adapt and for\n"
        "--network cross-encoder, whose steps take 5,000 examples each from a --model on a CPU."
    )
    add = parser.add_argument_group("training", description).add_argument
    add("--device", choices=("auto", "cpu", "cuda"), default="auto", help="where networks train (%(default)s)")
    add_number = partial(add, type=_parse_positive_number, metavar="N")
    for prefix, step in (("", "pretrain or adapt"), ("finetune-", "finetune"), ("distill-", "distill")):
        add(f"--{prefix}examples", type=_parse_count, metavar="N", help=f"end {step} after N examples")
        add_number(f"--{prefix}seconds", help=f"end {step} after N seconds")
    add_number("--finetune-epochs", help="end finetune after N epochs")
    add_number("--rate-factor", help="multiply the learning rates by N")


def _add_study_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("assign, collect and prevalence").add_argument
    add("--labeller", action="append", metavar="NAME", help="a person who gets a sheet; name two or more")
    add("--sheets", type=Path, default="sheets", metavar="DIRECTORY", help="one round's sheets (%(default)s)")
    add_count = partial(add, type=_parse_count, metavar="N")
    add_count("--sample", default=450, help="pairs that assign picks (%(default)s)")
    add_count("--projects", default=10, help="projects of the corpus that prevalence reads (%(default)s)")
    add_count("--commits", default=20, help="latest commits that it reads in each (%(default)s)")


def _add_thesis_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(**ExperimentConfig()._asdict())
    add = parser.add_argument_group("the thesis's methods").add_argument
    add("--network", choices=(*OWN_NETWORKS, *NETWORKS), help="the network to train (%(default)s)")
    add("--weak", choices=STRATEGIES, help="how wrong descriptions are made (%(default)s)")
    add("--encoder", metavar="NAME", help="the model whose embeddings bow starts from (%(default)s)")
    add("--papers", type=Path, metavar="DIRECTORY", help="the papers' labelled data, to fine-tune on for Jest")
    add_count = partial(add, type=_parse_count, metavar="N")
    add_count("--pairs", help="the most real pairs in the weak corpus (%(default)s)")
    add_count("--tokens", help="the most tokens of each side that lstm, transformer and seq read (their own limits)")
    add_count("--search", help="configurations that pretrain tries (%(default)s)")
    add_count("--epochs", help="the most epochs of each (the configuration's own)")
    add_count("--finetune-search", help="configurations that finetune tries in each fold (%(default)s)")
    add_count("--seeds", help="how often a cross-validation is repeated (%(default)s)")


def _add_reproduce_options(parser: argparse.ArgumentParser) -> None:
    add, bert = parser.add_argument_group("reproduce").add_argument, BertSettings()
    add("--jabref", type=Path, metavar="CLONE", help="a clone of JabRef, whose comments DeClutter labels")
    add("--only", choices=("thesis", "declutter", "best"), help="run this part alone")
    add("--tables", type=Path, default="build", metavar="DIRECTORY", help="where to write the tables (%(default)s)")
    add("--vectors", default=DeclutterSettings().vectors, metavar="NAME", help="spaCy's word vectors (%(default)s)")
    add("--bert", default=bert.name, metavar="NAME", help="the BERT that DeClutter fine-tunes (%(default)s)")
    parse_rate = partial(_parse_positive_number, limit=1)
    add("--bert-rate", type=parse_rate, default=bert.rate, metavar="RATE", help="its learning rate (%(default)s)")
    add_count = partial(add, type=_parse_count, metavar="N")
    add_count("--bert-layers", help="how many of its top layers learn (all, and the embeddings)")
    add_count("--bert-tokens", default=bert.tokens, help="the most tokens that it reads (%(default)s)")
    add_count("--bert-epochs", default=bert.epochs, help="its epochs (%(default)s)")
