"""Lists every rule. Rule modules are imported on first use, so that settings and help load without the model."""

from collections.abc import Collection, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .base import RuleFunction


class Rule(NamedTuple):
    """The metadata of a rule."""

    summary: str
    module_name: str
    """The module in this package whose `check_file` implements it. Several rules may share one."""
    type_ids: tuple[str, ...]
    """The description types that it checks."""
    default: bool = True
    """Whether it is enabled unless the settings disable it."""
    is_style: bool = False
    """Whether it reports a matter of style instead of a contradiction."""
    is_exact: bool = False
    """Whether syntax proves its violations."""


RULES = {
    "test-title": Rule("A test's title contradicts the test", "contradiction", ("jest",)),
    "javadoc": Rule("A Javadoc description contradicts its declaration", "contradiction", ("javadoc",)),
    "unknown-param": Rule("A @param names no parameter", "unknown_param", ("javadoc", "jsdoc"), is_exact=True),
    "void-return": Rule(
        "A @return describes a value on a void method", "void_return", ("javadoc", "jsdoc"), is_exact=True
    ),
    "vague-title": Rule(
        "A test's title does not explain the test", "vague_title", ("jest",), default=False, is_style=True
    ),
    "non-informative-comment": Rule(
        "A Java comment only repeats its code",
        "non_informative_comment",
        ("java-comment",),
        default=False,
        is_style=True,
    ),
    "junit-name": Rule(
        "A JUnit or TestNG test's name contradicts the test", "contradiction", ("junit",), default=False
    ),
    "jsdoc": Rule("A JSDoc description contradicts its declaration", "contradiction", ("jsdoc",), default=False),
}
DEFAULT_RULES = frozenset(rule_id for rule_id, rule in RULES.items() if rule.default)
CONTRADICTION_RULES = frozenset(rule_id for rule_id, rule in RULES.items() if not rule.is_style)


def get_checked_type_ids(rule_ids: Iterable[str]) -> frozenset[str]:
    """Return the description types that any of the rules `rule_ids` checks."""
    return frozenset(type_id for rule_id in rule_ids for type_id in RULES[rule_id].type_ids)


def load_rule_functions(rule_ids: Collection[str]) -> list[RuleFunction]:
    """Return the `check_file` of each module that implements any of `rule_ids`, in order of precedence.

    Exact rules come first and style rules last. Otherwise the order is that of `RULES`.
    """
    rules = [rule for rule_id, rule in RULES.items() if rule_id in rule_ids]
    rules.sort(key=lambda rule: (rule.is_style, not rule.is_exact))
    module_names = dict.fromkeys(rule.module_name for rule in rules)
    return [import_module(f".{module_name}", __package__).check_file for module_name in module_names]
