"""The `test-functions` setting in a review."""

SOURCE = b"scenario('works', () => {\n  expect(slugify('A b')).toBe('a-b');\n});\n"
SETTINGS = b'test-functions = ["scenario"]\n[rules]\nvague-title = true\n'


def test_a_finding_in_a_named_test_function_is_posted_and_followed_up(driver):
    pull = driver.review_pull({"web/a.test.js": SOURCE, "other/a.test.js": SOURCE}, {"web/.tcid.toml": SETTINGS})
    assert [comment["path"] for comment in pull.comments] == ["web/a.test.js"]
    assert driver.list_outcomes() == ["open"]
    driver.push_to_pull(pull, {"web/a.test.js": SOURCE.replace(b"works", b"joins the words of a phrase with a hyphen")})
    assert driver.list_outcomes() == ["description-changed"]
