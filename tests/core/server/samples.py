"""Sources whose findings come from an exact rule or the fake judge, and so from no model's weights."""

STALE_PARAM = """class Scale {
    /**
     * Records a reading.
     *
     * @param weight the reading
     */
    void record(int mass) {}
}
"""
CORRECT_PARAM = STALE_PARAM.replace("weight", "mass")
VOID_RETURN = STALE_PARAM.replace("@param weight the reading", "@return the reading")
MODEL_RULES_OFF = "[rules]\njavadoc = false\n"

STALE_TITLE = "it('calls onFocus', () => {\n  blur(field);\n  expect(onBlur()).toMatchSnapshot();\n});\n"
TITLE_ANSWER = {"calls onFocus": ("onFocus", "onBlur", "calls onBlur")}
SNAPSHOT = "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`calls onFocus 1`] = `1`;\n"
