"""Measures the latency and memory of `tcid server` while tests are typed into a file. It needs Linux."""

import argparse
import os
import random
import statistics
import string
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import psutil

from tests.core.server.client import Client

from .measuring import print_table

_PROPERTIES = ["width", "height", "name", "title", "color", "size", "margin", "border", "label", "value"]
_EVENTS = ["Change", "Blur", "Focus", "Click", "Submit"]


def build_test(generator: random.Random) -> str:
    """Return a test with a new identifier, so that no cache holds it. One in ten has a stale title."""
    name, event = generator.choice(_PROPERTIES), generator.choice(_EVENTS)
    title_event = (
        generator.choice([other for other in _EVENTS if other != event]) if generator.random() < 0.1 else event
    )
    value = "".join(generator.choices(string.ascii_lowercase, k=7))
    return f"""  it('calls on{title_event} with the {name} of {value}', () => {{
    const on{event} = jest.fn();
    render(<Field {name}={{{value}}} on{event}={{on{event}}} />);
    fireEvent.{event.lower()}(screen.getByRole('textbox'));
    expect(on{event}).toHaveBeenCalledWith({value}.{name});
  }});
"""


def generate_versions(test_count: int) -> Iterator[str]:
    """Yield the file after each edit: a test is pasted over another, then an assertion is typed into it by key."""
    generator = random.Random(0)
    tests = [build_test(generator) for _ in range(test_count)]
    while True:
        index, test = generator.randrange(test_count), build_test(generator).removesuffix("  });\n")
        assertion = f"expect({generator.choice(_PROPERTIES)}).toBe({generator.randrange(1000)});"
        for length in range(len(assertion) + 1):
            tests[index] = f"{test}    {assertion[:length]}\n  }});\n"
            yield f"describe('Field', () => {{\n{''.join(tests)}}});\n"


def measure_edits(client: Client, path: Path, test_count: int, edit_count: int) -> None:
    """Print a row for each fifth of `edit_count` edits to `path`, and one for all of them."""
    versions, process = generate_versions(test_count), psutil.Process(client.process.pid)
    clock_id = (~process.pid << 3) | 2  # Linux's `clock_getcpuclockid`, which is finer than /proc's 10 ms ticks.
    started = time.perf_counter()
    client.open_document(path, next(versions))
    print(f"The first diagnostics took {time.perf_counter() - started:.2f} s.")
    wall_times, cpu_times, rows = [], [], []

    def build_row(start: int) -> tuple[str, ...]:
        percentiles = (statistics.quantiles(times[start:], n=100) for times in (wall_times, cpu_times))
        cells = (f"{values[rank - 1] * 1000:.0f} ms" for values in percentiles for rank in (50, 95))
        return f"{start + 1:,} to {len(wall_times):,}", *cells, f"{process.memory_info().rss / 1e6:.1f} MB"

    for start in range(0, edit_count, batch_size := edit_count // 5):
        for text in islice(versions, batch_size):
            started, cpu_started = time.perf_counter(), time.clock_gettime(clock_id)
            diagnostics = client.change_document(path, text)
            wall_times.append(time.perf_counter() - started)
            cpu_times.append(time.clock_gettime(clock_id) - cpu_started)
            if errors := [item["message"] for item in diagnostics if "code" not in item]:
                raise SystemExit(errors[0])
        rows.append(build_row(start))
    print_table(("Edits", "Latency p50", "Latency p95", "CPU p50", "CPU p95", "Resident memory"), *rows, build_row(0))
    print(f"The last version has {len(diagnostics)} findings. Load average: {os.getloadavg()[1]:.1f}.")


def main() -> None:
    """Run the benchmark with an empty cache directory."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=5000, help="a multiple of 5, at least 10 (default: 5000)")
    parser.add_argument("--tests", type=int, default=200, help="the number of tests in the file (default: 200)")
    options = parser.parse_args()
    if options.edits < 10 or options.edits % 5 or options.tests < 1:
        parser.error("--edits must be a multiple of 5 and at least 10, and --tests must be positive")
    with tempfile.TemporaryDirectory() as directory:
        os.environ["XDG_CACHE_HOME"] = directory
        with Client(directory) as client:
            measure_edits(client, Path(directory, "Field.test.jsx"), options.tests, options.edits)


if __name__ == "__main__":
    main()
