"""`unknown-param` and `void-return`, on Javadoc and JSDoc."""

import pytest


def list_findings(checker, path, member, rule):
    source = f"class A<K> {{\n{member}\n}}\n" if path.endswith(".java") else member
    return [finding for finding in checker.check(path, source.encode()).findings if finding.rule == rule]


@pytest.mark.parametrize(
    ("path", "member", "suggestion"),
    [
        ("A.java", "/** @param weight 荷物の重さ */ void f(int grams) {}", "grams 荷物の重さ"),
        ("A.java", "/** @param weight вес посылки */ void f(int grams) {}", "grams вес посылки"),
        ("A.java", "/** @param <E> the type */ <T> void f(T a) {}", "<T> the type"),
        ("A.java", "/** @param <K> the key */ void f(K a) {}", None),
        ("A.java", "/** @param <E> the type */ record R<T>(T a) {}", "<T> the type"),
        ("a.js", "/** @param {number} weight the reading */ function f(grams) {}", "grams the reading"),
        ("a.js", "/** @param {number} [weight=1] 重さ */ const f = (grams = 1) => {};", "[grams=1] 重さ"),
        (
            "a.ts",
            "interface A { /** @param weight - the reading */ f(this: A, grams?: B): void }",
            "grams - the reading",
        ),
        ("a.ts", "/** @param a one\n@param weight two */ function f(a: A) {}", None),
        ("a.js", "/** @param weight one\n@param size two */ function f(grams, length) {}", None),
    ],
)
def test_an_unknown_name_is_reported(checker, path, member, suggestion):
    finding = list_findings(checker, path, member, "unknown-param")[0]
    assert finding.suggestion == suggestion
    assert finding.message.startswith("The Javadoc" if path == "A.java" else "The JSDoc")


@pytest.mark.parametrize(
    ("path", "member"),
    [
        ("A.java", "/** @param <T> the type */ <T> void f() {}"),
        ("A.java", "/** @param <grams> the reading */ void f(int grams) {}"),
        ("A.java", "/** @param <b>grams</b> the reading */ void f(int grams) {}"),
        ("A.java", "/** @param 荷物の重さ */ void f(int grams) {}"),
        ("A.java", "/** @param вес посылки */ void f(int grams) {}"),
        ("A.java", "/** @param die Breite */ void f(int width) {}"),
        ("a.js", "/** @param options the options */ function f({ size }) {}"),
        ("a.js", "/** @param pair the pair */ function f([a, b] = []) {}"),
        ("a.js", "/** @param first one */ function f(...values) {}"),
        ("a.js", "/** @param first one */ function f() { return arguments[0]; }"),
        ("a.js", "/** @param a.size one\n@param a[].b two */ function f(a) {}"),
        ("a.js", "/** @param size an option */ function f(options) { return options.size; }"),
        ("a.js", "/** @param size an option */ const f = (props) => render({ ...props });"),
        ("a.js", "/** @param {string} [optional] reason why */ function f(reason) {}"),
        ("a.js", "/** @method abs\n@param values many */ function abs(n) {}"),
        ("a.js", "class A { /** @param value the input */ cast() { throw new Error('abstract'); } }"),
        ("a.js", "/** @param {Object} object to copy */ function f(source) {}"),
        ("a.js", "/** @param b the second */ const f = (a) => (b) => a + b;"),
        ("a.js", "class A { /** @param text the reply */ send() {} }"),
        ("a.js", "class A { /** @param b the reply */ send(/* text */) { run(); } }"),
        ("a.js", "/** @param optional style props */ function f(a) {}"),
        ("a.js", "/** @param size an option */ function f(props) { const { a, ...rest } = props; }"),
        ("a.js", "/** @param event unused */ function f(_event) {}"),
        ("a.js", "/** @param string name of it */ function f(name) {}"),
        ("a.js", "/** @param {number} the reading */ function f(grams) {}"),
        ("a.js", "/** @callback Done\n@param error why */ function f(done) {}"),
        ("a.js", "/** @typedef {Function} Done\n@param error why */ function f(done) {}"),
        ("a.js", "/** @overload\n@param text one */\n/** @param a any */ function f(a) {}"),
        ("a.ts", "/** @param b two */ function f(a: A): A;\nfunction f(a: A, b?: B) {}"),
        ("a.ts", "function f(b: B): A;\n/** @param b two */ function f(a: A) {}"),
        ("a.ts", "/** @param event unused */ const f: Handler = () => {};"),
    ],
)
def test_a_name_that_may_be_an_input_is_not_reported(checker, path, member):
    assert list_findings(checker, path, member, "unknown-param") == []


@pytest.mark.parametrize(
    ("path", "member", "is_reported"),
    [
        ("A.java", "/** @return 合計の重さ */ void f() {}", True),
        ("A.java", "/** @return なし */ void f() {}", False),
        ("A.java", "/** @return nichts */ void f() {}", False),
        ("a.ts", "/** @returns the total */ function f(): void {}", True),
        ("a.ts", "interface A { /** @returns {number} the total */ f: () => void }", True),
        ("a.ts", "/** @returns {void} Logs the total */ function f(): void {}", False),
        ("a.ts", "/** @returns undefined */ function f(): void {}", False),
        ("a.ts", "/** @returns a promise */ async function f(): Promise<void> {}", False),
        ("a.ts", "/** @returns a disposer */ function f(): () => void {}", False),
        ("a.ts", "/** @returns the total */ function f(a: A): void;\nfunction f(): number;", False),
        ("a.js", "/** @returns the total */ function f() {}", False),
    ],
)
def test_a_value_is_reported_only_on_a_void_declaration(checker, path, member, is_reported):
    assert len(list_findings(checker, path, member, "void-return")) == is_reported
