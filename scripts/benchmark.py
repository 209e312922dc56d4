"""Time `tcid check`, ESLint and Checkstyle on the same files. Run it as `make benchmark`, on an idle Linux host."""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from statistics import median_low

from tcid.cli import exit_codes
from tcid.core.records import Edit, Span, apply_edits
from tcid.languages.source_filter import read_pairs
from tcid_training.corpus.repositories import Repository

from . import peers
from .inputs import (
    HELD_OUT_REPOSITORIES,
    JODA,
    SINGLE_FILE_PATHS,
    VUE,
    Files,
    create_repository,
    read_source_files,
    replicate_files,
    write_files,
)
from .measuring import Command, Measurement, build_tcid_command, measure_command, print_table

CHANGED_FILE_COUNT, TOTAL_FILE_COUNT = 20, 10_000
MAX_MEMORY_RATIO = 1.25
"""The largest growth in peak memory, for ten times the input, that counts as constant."""

Row = tuple[str, ...]
Peers = Mapping[str, tuple[str, Command]]


def compare_commands(commands: list[Command], directory: Path, round_count: int) -> list[Measurement]:
    """Return each command's peak memory from a warm-up run, and its median time over `round_count` interleaved runs."""
    memory_runs = [measure_command(command, directory, sample_memory=True) for command in commands]
    timed_runs = [[measure_command(command, directory) for command in commands] for _ in range(round_count)] or [
        memory_runs
    ]
    return [
        median_low(runs)._replace(megabytes=first.megabytes)
        for first, *runs in zip(memory_runs, *timed_runs, strict=True)
    ]


def parse_description_count(check: Measurement) -> str:
    """Return the description count in the output of `check`."""
    return re.findall(r"[\d,]+ descriptions?", check.output)[-1]


def build_row(label: str, measured: Measurement, name: str, reference: Measurement, target: str, is_met: bool) -> Row:
    print(f"{label}: {measured.cpu_seconds:.1f} s of CPU; {name}: {reference.cpu_seconds:.1f} s", file=sys.stderr)
    ratio = f"{measured.seconds / reference.seconds:.2f}"
    return label, str(measured), f"{name}: {reference}", ratio, target, "met" if is_met else "**missed**"


class Benchmark:
    """Each `measure_*` method yields the table rows of one performance target."""

    def __init__(self, work_directory: Path, peers: Peers, repositories: list[Repository], round_count: int) -> None:
        self.work_directory, self.peers, self.round_count = work_directory, peers, round_count
        self.check = build_tcid_command("check", "--no-judge", expected_output=" description")
        self.files = {repository: read_source_files(repository) for repository in repositories}
        self.repository_measurements: dict[Repository, Measurement] = {}

    def measure_repositories(self) -> Iterator[Row]:
        for repository, files in self.files.items():
            name, peer = self.peers[repository.language]
            directory = write_files(self.work_directory / repository.slug, files)
            measured, reference = compare_commands([self.check, peer.with_arguments(".")], directory, self.round_count)
            self.repository_measurements[repository] = measured
            is_met = measured.seconds <= reference.seconds / 2 and measured.megabytes < reference.megabytes
            label = f"{repository.name}: {len(files):,} files, {parse_description_count(measured)}"
            yield build_row(label, measured, name, reference, "0.5, less memory", is_met)

    def measure_single_file(self) -> Iterator[Row]:
        for repository, path in SINGLE_FILE_PATHS.items():
            name, peer = self.peers[repository.language]
            measured, reference = compare_commands(
                [self.check.with_arguments(path), peer.with_arguments(path)],
                self.work_directory / repository.slug,
                3 * self.round_count,
            )
            label = f"`{Path(path).name}` alone: {parse_description_count(measured)}"
            yield build_row(label, measured, name, reference, "1", measured.seconds <= reference.seconds)

    def measure_change(self) -> Iterator[Row]:
        source_files = {**self.files[VUE], **self.files[JODA]}
        files = dict(
            islice(replicate_files(source_files, TOTAL_FILE_COUNT // len(source_files) + 1).items(), TOTAL_FILE_COUNT)
        )
        changed = replicate_files(_edit_files(self.files[VUE]) | _edit_files(self.files[JODA]), 1)
        directory = write_files(create_repository(write_files(self.work_directory / "change", files)), changed)
        measured, reference = compare_commands(
            [self.check.with_arguments("--base", "HEAD"), self.check.with_arguments(*changed)],
            directory,
            3 * self.round_count,
        )
        label = f"`--base`, {len(changed)} of {len(files):,} files changed: {parse_description_count(measured)}"
        yield build_row(label, measured, "those files alone", reference, "2", measured.seconds <= 2 * reference.seconds)

    def measure_scaling(self) -> Iterator[Row]:
        largest, reference = max(self.repository_measurements.items(), key=lambda item: item[1].seconds)
        (measured,) = compare_commands(
            [self.check],
            write_files(self.work_directory / "tenfold", replicate_files(self.files[largest], 10)),
            round_count=0,
        )
        is_met = (
            measured.seconds <= 11 * reference.seconds and measured.megabytes <= MAX_MEMORY_RATIO * reference.megabytes
        )
        yield build_row(
            f"ten copies of {largest.name}: {parse_description_count(measured)}",
            measured,
            "one",
            reference,
            "11, flat memory",
            is_met,
        )


def _edit_files(files: Files) -> dict[str, bytes]:
    """Return `CHANGED_FILE_COUNT // 2` evenly spaced `files`, with a statement appended to the code of each pair."""
    edited = {}
    for path, source in files.items():
        if ends := {pair.code.end - 1 for pair in read_pairs(path, source) if source[pair.code.end - 1] == ord("}")}:
            edited[path] = apply_edits(source, (Edit(Span(end, end), ";step();") for end in ends))
    file_count = CHANGED_FILE_COUNT // 2
    return dict([*edited.items()][:: len(edited) // file_count][:file_count])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkstyle", type=Path, metavar="JAR", help="a checkstyle-VERSION-all.jar of your own")
    parser.add_argument("--quick", action="store_true", help="run each command once, on two repositories")
    options = parser.parse_args()
    linters = {"jest": peers.prepare_eslint(), "java": peers.prepare_checkstyle(options.checkstyle)}
    repositories, round_count = ([VUE, JODA], 0) if options.quick else ([VUE, JODA, *HELD_OUT_REPOSITORIES], 3)
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    machine = f"{processor[0]}, {os.process_cpu_count()} cores, Python {platform.python_version()}"
    machine += f", load average {os.getloadavg()[0]:.1f} at the start."
    with tempfile.TemporaryDirectory(prefix="tcid-benchmark-") as work_directory:
        benchmark = Benchmark(Path(work_directory), linters, repositories, round_count)
        rows = [
            *benchmark.measure_repositories(),
            *benchmark.measure_single_file(),
            *benchmark.measure_change(),
            *benchmark.measure_scaling(),
        ]
    print(machine, end="\n\n")
    print_table(("Input", "tcid", "Against", "Ratio of times", "At most", "Result"), *rows)
    return 0 if all(row[-1] == "met" for row in rows) else 1


if __name__ == "__main__":
    sys.exit(exit_codes.run_command("benchmark", main))
