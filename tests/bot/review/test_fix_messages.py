"""The body of a fix pull request."""

from tests.support.samples import STALE_PARAM


def test_copies_of_one_mistake_share_an_entry(driver, github):
    copy = STALE_PARAM.replace("{}", "{ /* `@octocat <b> */ }")
    driver.install_app({"A.java": STALE_PARAM.encode(), "B.java": copy.encode()})
    (fix_pull_request,) = github.list_app_pulls()
    body = fix_pull_request.body
    assert (body.count("#### "), body.count("+ grams the reading")) == (1, 1)
    assert "The same mistake is in 1 more description:\n\n- [`B.java:5`](" in body
    assert "#L5): ``void record(int grams) { /* `@octocat <b> */ }``" in body
