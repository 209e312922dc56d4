"""Jest, Vitest and javac agree that an edit changed nothing but names."""

import json
import os
import random
import subprocess

import pytest

from tcid.cli import main
from tcid.editing.snapshots import get_natural_sort_key, get_snapshot_path
from tests.support.edits import plan_test_edits
from tests.support.git import write_files
from tests.support.samples import STALE_PARAM, WRONG_JAVA
from tests.support.tools import PATH, TOOLS_DIRECTORY

MODULES = TOOLS_DIRECTORY / "runners" / "node_modules"
COMMANDS = {
    "jest": [MODULES / "jest/bin/jest.js", "--runInBand", "--no-watchman", "--json"],
    "vitest": [MODULES / "vitest/vitest.mjs", "run", "--globals", "--no-isolate", "--pool=threads", "--reporter=json"],
}
AWKWARD = r"""
describe('Cart `v2`', () => {
  it('WRONG total', () => { expect({ a: '`${x}` \\' }).toMatchSnapshot(); });
  it('mid total', () => { expect(1).toMatchSnapshot(); });
  it("it's \"WRONG\" \u00e9 \\ 😀", () => { expect('a\nb').toMatchSnapshot('first: one'); });
  it(`item 10 is WRONG \${raw}`, () => { for (let n = 0; n < 11; n++) expect(n).toMatchSnapshot(); });
  it('item 9 is ' + 'WRONG', () => {
    expect(1).toMatchInlineSnapshot(`1`);
    expect(() => { throw new Error('no'); }).toThrowErrorMatchingSnapshot();
  });
  it('two\nlines WRONG', () => { expect(2).toMatchSnapshot(); });
  it('has no snapshot but is WRONG', () => {});
});
describe.each(['red', 'blue'])('in %s', (colour) => {
  it.each([[1, 'x'], [2, 'y']])('adds %i WRONG %s', (n) => { expect([colour, n]).toMatchSnapshot(); });
  it.each([{ size: 3 }])('has WRONG $size', (row) => { expect(row).toMatchSnapshot(); });
});
describe('loop', () => {
  ['a', 'b'].forEach((name) => {
    it(`takes ${name} as WRONG`, () => { expect(name).toMatchSnapshot(); });
  });
});
"""
NAMESAKES = """\
describe('Field', () => {
  it('is WRONG', () => { expect('first').toMatchSnapshot(); });
  it('is WRONG', async () => { expect('second').toMatchSnapshot(); expect('more').toMatchSnapshot(); });
  it('is WRONG', () => {});
  it('is WRONG', () => expect('last').toMatchSnapshot());
});
"""
PASTED = """\
const box = { getWidth: () => 2, getHeight: () => 3, getDepth: () => 4 };
describe('Box', () => {
  it('returns the width', () => {
    const width = box.getWidth();
    expect(width).toMatchSnapshot();
  });
  it('returns the width', () => {
    const height = box.getHeight();
    expect(height).toMatchSnapshot();
  });
  it('returns the depth', () => {
    const depth = box.getDepth();
    expect(depth).toMatchSnapshot();
  });
});
"""


def run_tool(directory, *command, **settings):
    inherited = {name: value for name, value in os.environ.items() if name in ("HOME", "TMPDIR")}
    process = subprocess.run(
        command, cwd=directory, env=inherited | {"PATH": PATH} | settings, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def read_snapshots(directory):
    return {path.name: path.read_bytes() for path in directory.glob("__snapshots__/*")}


def count_matched_snapshots(directory, runner):
    """Run the tests without leave to write, and return how many snapshots matched."""
    run_tool(
        directory, "node", *COMMANDS[runner], "--outputFile=report.json", *["--ci"] * (runner == "jest"), CI="true"
    )
    counts = json.loads((directory / "report.json").read_bytes())["snapshot"]
    assert [counts[name] for name in ("added", "unmatched", "updated", "unchecked", "filesRemoved")] == [0] * 5
    return counts["matched"]


@pytest.mark.parametrize("runner", COMMANDS)
def test_renamed_tests_pass_and_their_snapshots_are_as_the_runner_writes_them(tmp_path, runner):
    sources = {"a.test.js": AWKWARD, "crlf.test.js": "\ufeff" + AWKWARD.replace("\n", "\r\n"), "b.test.js": NAMESAKES}
    write_files(tmp_path, {**sources, "box.test.js": PASTED, "package.json": "{}"})
    run_tool(tmp_path, "node", *COMMANDS[runner], "--update" if runner == "vitest" else "--ci=false")
    matched, before = count_matched_snapshots(tmp_path, runner), read_snapshots(tmp_path)
    assert matched >= 50

    for path, source in sources.items():
        stored = (tmp_path / get_snapshot_path(path)).read_bytes()
        revision = plan_test_edits(path, source.encode(), stored, lines=[3] if source == NAMESAKES else None)
        assert revision.refused == []
        write_files(tmp_path, {name: change.after.decode() for name, change in revision.changes.items()})
    main(["check", "--fix", "--unsafe-fixes", str(tmp_path / "box.test.js")])
    after = read_snapshots(tmp_path)
    assert all(after[name] != before[name] for name in before)
    assert b"WRONG" not in after["a.test.js.snap"]
    assert count_matched_snapshots(tmp_path, runner) == matched

    for path in tmp_path.glob("__snapshots__/*"):
        path.unlink()
    run_tool(tmp_path, "node", *COMMANDS[runner], "--update" if runner == "vitest" else "--ci=false")
    assert read_snapshots(tmp_path) == after


def test_keys_sort_as_jests_own_comparison_sorts_them():
    draw = random.Random(0)
    keys = ["".join(draw.choices(" !-./00119:@AZ[_`az{~é\uffee😀", k=draw.randint(1, 5))) for _ in range(3000)]
    script = "console.log(JSON.stringify(JSON.parse(process.argv[1]).sort(require('natural-compare'))))"
    assert json.loads(run_tool(MODULES.parent, "node", "-e", script, json.dumps(keys))) == sorted(
        keys, key=get_natural_sort_key
    )


def test_javac_gives_the_same_bytecode(tmp_path):
    box = WRONG_JAVA.replace("class Box {", "class Box { // Größe\n    int width, height;").replace("\n", "\r\n")
    sources = {"Box.java": box.encode("latin-1"), "Scale.java": STALE_PARAM.replace("    ", "\t").encode()}
    for name, source in sources.items():
        (tmp_path / name).write_bytes(source)

    def bytecode(directory):
        run_tool(tmp_path, "javac", "-g", "-parameters", "-encoding", "ISO-8859-1", "-d", directory, *sources)
        return {path.name: path.read_bytes() for path in (tmp_path / directory).iterdir()}

    before = bytecode("before")
    assert main(["check", "--fix", "--unsafe-fixes", str(tmp_path)]) == 0
    assert all((tmp_path / name).read_bytes() != source for name, source in sources.items())
    assert bytecode("after") == before
    assert before.keys() == {"Box.class", "Scale.class"}
