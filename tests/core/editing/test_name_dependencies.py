"""A title is edited only where nothing can depend on it."""

import pytest

from tests.support.edits import plan_test_edits

PLAIN_TEST = "it('is WRONG', () => { expect(a).toBe(1); });"
VITEST_IMPORT = "import { test as base } from 'vitest';"


@pytest.mark.parametrize(
    "source",
    [
        PLAIN_TEST,
        "it('is WRONG', (done) => { load().then(done, done.fail); done(); });",
        "it('is WRONG', (_context: Context) => {});",
        "it('is WRONG', async ({ expect }) => { await expect(load()).resolves.toHaveLength(1); });",
        "it('is WRONG', function () { this.timeout(5); const a = { f() { return this.b; } }; });",
        "function check() { run(); }\nit('is WRONG', check);",
        "it.each(rows)('is WRONG', (row, { name }) => use(row, name));",
        "it.for(rows)('is WRONG', (row, { expect }) => expect(row).toBeTruthy());",
        "it('is WRONG', () => { expect(store.getState()).toMatchObject({}); /* currentTestName */ });",
        "it('is WRONG', () => expect(page).toMatchFileSnapshot('./page.html'));",
        "const slowIt = fast ? it.skip : it;\nslowIt('is WRONG', () => {});",
        "const { it: check } = require('vitest');\ncheck('is WRONG', () => {});",
        "const { it } = import.meta.vitest;\nit('is WRONG', () => {});",
        "import test from 'node:test';\ntest('is WRONG', () => {});",
        f"{VITEST_IMPORT} const test = base.extend({{ a: [1], b: async ({{ a }}, use) => use(a) }});"
        "test('is WRONG', ({ a, b }) => {});",
        f"afterEach(cleanup); beforeEach(jest.resetAllMocks); beforeEach((done) => done()); {PLAIN_TEST}",
        f"it('uses its context', (context) => save(context.task));\n{PLAIN_TEST}",
        f"expect.extend({{ toBeEven(value) {{ return this.equals(value); }} }}); {PLAIN_TEST}",
    ],
)
def test_independent_title_is_edited(source):
    revision = plan_test_edits("a.test.ts", source.encode())
    assert revision.refused == []
    assert len(revision.made) == 1


@pytest.mark.parametrize(
    "source",
    [
        "it('is WRONG', (context) => context.assert.snapshot(a));",
        "it('is WRONG', (context) => replay(context));",
        "it('is WRONG', (context) => replay({ context }));",
        "it('is WRONG', (done) => load(done.task.name));",
        "it('is WRONG', ({ task }) => load(task.fullTestName));",
        "it('is WRONG', ({ task: { name } }) => load(name));",
        "it('is WRONG', ({ expect, ...rest }) => load(rest));",
        "it('is WRONG', (...values) => load(values));",
        "it('is WRONG', function () { load(arguments[0]); });",
        "it('is WRONG', function () { run(() => load(this.test.title)); });",
        "it.for(rows)('is WRONG', (row, { task }) => load(task));",
        "it('is WRONG', importedCallback);",
        "it('is WRONG', withRecording(() => {}));",
        "const check = ({ task }) => load(task);\nit('is WRONG', check);",
        "it('is WRONG', () => { onTestFinished(({ task }) => save(task)); });",
        "it('is WRONG', () => { const { getState } = expect; load(getState()); });",
        "it('is WRONG', () => load(Object.values(expect.getState())));",
        "it('is WRONG', () => expect(page).toMatchFile());",
        "it('is WRONG', () => expect(page).toHaveScreenshot());",
        "it('is WRONG', () => expect(page).to.matchSnapshot());",
        "it('is WRONG', () => percySnapshot(page));",
        "import verify from 'snap-shot-it';\nit('is WRONG', () => verify(page));",
        "import { test } from './fixtures';\ntest('is WRONG', () => {});",
        "itRecords('is WRONG', () => {});",
        "const test = (name, run) => it(name, () => run(load(name)));\ntest('is WRONG', () => {});",
        f"import {{ describe }} from './recording';\ndescribe('a', () => {{ {PLAIN_TEST} }});",
        f"beforeEach((context) => load(context.task.name));\n{PLAIN_TEST}",
        f"afterEach(function () {{ save(this); }});\n{PLAIN_TEST}",
        f"beforeEach(importedHook);\n{PLAIN_TEST}",
        f"const getName = () => expect.getState().currentTestName;\n{PLAIN_TEST}",
        f"{VITEST_IMPORT} const test = base.extend({{ path: ({{ task }}, use) => use(task.name) }});"
        "test('is WRONG', ({ path }) => {});",
        f"{VITEST_IMPORT} const test = base.extend({{ log: [({{ task }}, use) => use(task), {{ auto: true }}] }});"
        "test('is WRONG', () => {});",
        f"{VITEST_IMPORT} const test = base.extend('path', ({{ task }}) => task.name);"
        "test('is WRONG', ({ path }) => {});",
        f"{VITEST_IMPORT} const test = base.extend({{ ...fixtures }}); test('is WRONG', () => {{}});",
    ],
)
def test_title_that_code_may_depend_on_is_refused(source):
    revision = plan_test_edits("a.test.ts", source.encode())
    assert revision.changes == {}
    assert len(revision.refused) == 1


@pytest.mark.parametrize(("parameters", "expected_edit_count"), [("", 1), ("TestInfo info", 0)])
def test_display_name_is_edited_unless_the_file_can_read_it(parameters, expected_edit_count):
    source = f'class ATest {{\n@Test @DisplayName("is WRONG")\nvoid check({parameters}) {{ assertTrue(a); }}\n}}'
    revision = plan_test_edits("ATest.java", source.encode())
    assert len(revision.made) == expected_edit_count
    assert len(revision.refused) == 1 - expected_edit_count


def test_escaped_carriage_return_survives_the_rename_of_its_key():
    source = rb"it('WRONG at \r', () => { expect(1).toMatchSnapshot(); });"
    snapshots = b"// Vitest Snapshot v1\n\nexports[`WRONG at \\r 1`] = `1`;\n"
    changes = plan_test_edits("a.test.js", source, snapshots).changes
    assert changes["__snapshots__/a.test.js.snap"].after == snapshots.replace(b"WRONG", b"right")
