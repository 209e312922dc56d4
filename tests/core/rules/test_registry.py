"""The dispatch of rules from the registry, and their precedence."""

import subprocess
import sys
from dataclasses import replace

import pytest

from tcid.config.settings import Config
from tcid.linter.checker import Checker
from tcid.rules.registry import RULES, load_rule_functions
from tcid.scoring.base import Diagnosis, Prediction

UNKNOWN_PARAM_SOURCE = b"class A { /** @param weight the reading */ void f(int grams) {} }"
VOID_RETURN_SOURCE = b"class A { /** @return the reading */ void f() {} }"


class FlagAllScorer:
    type_ids = frozenset({"javadoc"})

    def predict_pairs(self, file, indices, **_):
        return {index: Prediction(0.9, 0.9, Diagnosis((0, 3), file.pairs[index].code)) for index in indices}


@pytest.mark.parametrize("rule_id", RULES)
def test_each_rule_has_a_check_function(rule_id):
    (check_file,) = load_rule_functions({rule_id})
    assert check_file.__module__ == f"tcid.rules.{RULES[rule_id].module_name}"


def test_exact_rules_run_first_and_shared_modules_run_once():
    module_names = [function.__module__.rpartition(".")[2] for function in load_rule_functions(RULES)]
    assert module_names == ["unknown_param", "void_return", "contradiction", "vague_title", "non_informative_comment"]


def test_importing_the_registry_imports_no_rule():
    script = "import sys, tcid.rules.registry; print(*(name for name in sys.modules if name.startswith('tcid.rules.')))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["tcid.rules.registry"]


@pytest.mark.parametrize(
    ("source", "rule_ids", "expected_rule_ids"),
    [
        (UNKNOWN_PARAM_SOURCE, {"javadoc", "unknown-param"}, ["unknown-param"]),
        (UNKNOWN_PARAM_SOURCE, {"javadoc"}, []),
        (VOID_RETURN_SOURCE, {"javadoc", "void-return"}, ["void-return"]),
        (VOID_RETURN_SOURCE, {"javadoc"}, ["javadoc"]),
        (VOID_RETURN_SOURCE, {"test-title", "unknown-param"}, []),
    ],
)
def test_a_pair_is_reported_by_at_most_one_enabled_rule(source, rule_ids, expected_rule_ids):
    checker = Checker(replace(Config(), rules=frozenset(rule_ids)), FlagAllScorer())
    assert [finding.rule for finding in checker.check("A.java", source).findings] == expected_rule_ids
