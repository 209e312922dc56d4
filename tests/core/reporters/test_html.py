"""`--format html`, in a real browser."""

import sys
from dataclasses import replace

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import tcid
from tcid.reporters import WRITERS
from tests.support.browser import run_browser
from tests.support.git import write_files
from tests.support.samples import RIGHT_JAVA, STALE_PARAM, WRONG_JAVA, WRONG_JEST

PROJECT = {"server/Box.java": WRONG_JAVA, "server/scales/Scale.java": STALE_PARAM, "web/a.test.js": WRONG_JEST}


class Page:
    def __init__(self, browser, file):
        self.browser, self._file = browser, file

    def open(self, html, width=1300, scheme="light"):
        self._file.write_text(html, "ascii")
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.browser.get(self._file.as_uri())

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def files(self):
        return self.texts("article h2 b")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()
        return self.browser.switch_to.active_element


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with run_browser(tmp_path_factory.mktemp("browser")) as browser:
        yield browser


@pytest.fixture
def page(browser, working_directory):
    yield Page(browser, working_directory / "report.html")
    assert browser.get_log("browser") == []  # no error, and nothing that the policy had to block


def test_a_card_shows_the_description_beside_the_code_and_the_edit(working_directory, report, page):
    write_files(
        working_directory,
        {"Box.java": "\ufeff" + WRONG_JAVA.replace("public int", "public /* é😀 */\tint").replace("\n", "\r\n")},
    )
    page.open(report("html"))
    assert page.texts("#totals, .file, .message code") == [
        "1 finding in 2 descriptions",
        "Box.java:7",
        "width",
        "getHeight",
    ]
    assert page.texts("blockquote") == ["Returns the width of the box."]
    assert page.texts(".source code") == ["public /* é😀 */    int getHeight() {", "    return height;", "}"]
    assert page.texts(".source .gutter") == ["8", "9", "10"]
    assert page.texts(".keyword, .comment") == ["public", "/* é😀 */", "int", "return"]
    assert page.texts("mark, del, ins") == ["width", "getHeight", "width", "height"]
    assert page.texts(".added code") == ["/** Returns the height of the box. */"]
    assert [text.lower() for text in page.texts(".edit h3")] == ["if the code is right"]
    prose, source = page.find(".prose").rect, page.find(".source").rect
    assert prose["y"] == source["y"]
    assert prose["x"] + prose["width"] < source["x"]


def test_an_edit_that_is_not_on_one_line_is_a_diff_of_the_description(working_directory, page, capsys):
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    (finding,) = tcid.check().findings
    WRITERS["html"](tcid.Report([replace(finding, edit=None, suggestion="Returns the full height of the box.")]))
    page.open(capsys.readouterr().out)
    assert page.texts("del, ins, .added code") == ["width", "Returns the full height of the box.", "full height"]


def test_long_code_and_long_lines_are_cut_down_around_the_evidence(working_directory, report, page):
    body = "{\n" + "        step();\n" * 40 + f"        step({'1 + ' * 5000}1); }}"
    one_line = f"class B {{ {'int a; ' * 5000}/** @param weight it */ void b(int grams) {{}} {'int b; ' * 5000}}}"
    write_files(working_directory, {"A.java": STALE_PARAM.replace("{}", body), "B.java": one_line})
    page.open(report("html"))
    assert page.texts(".gap code") == ["35 lines"]
    assert ["grams" in text for text in page.texts(".evidence")] == [True, True]
    assert max(map(len, page.texts(".row code"))) < 400


def test_the_filters_combine_and_the_chart_follows_them(working_directory, report, page):
    write_files(working_directory, PROJECT)
    page.open(report("html"))
    scores = page.texts(".score")
    assert (page.files()[0], scores) == ("Scale.java", sorted(scores, reverse=True))
    assert page.texts(".bar") == ["server/*1", "server/scales/1", "web/1"]
    page.find(".bar").click()
    assert (page.files(), page.texts(".bar")) == (["Box.java"], ["Box.java1"])
    page.find("#breadcrumbs :last-child").click()
    assert page.files() == ["Scale.java", "Box.java"]
    page.find("[value=unknown-param]").click()
    assert (page.files(), page.texts("#count")) == (["Box.java"], ["1 of 3 findings"])
    page.find("#search").send_keys("CALLS onblur")
    assert page.find("#unmatched").is_displayed()
    page.find("#breadcrumbs :first-child").click()
    assert page.files() == ["a.test.js"]
    page.find("#reset").click()
    assert len(page.files()) == 3
    page.find("#score").send_keys(Keys.END)
    assert page.files() == ["Scale.java"]


def test_the_keyboard_reaches_everything(working_directory, report, page):
    write_files(working_directory, PROJECT)
    page.open(report("html"))
    assert page.press("jjk") == page.find("article")
    assert page.press("/java").get_property("value") == "java"
    assert page.press(Keys.TAB * 2, Keys.SPACE).get_property("value") == "test-title"
    assert page.press(Keys.TAB, Keys.SPACE).get_property("value") == "javadoc"
    assert page.files() == ["Scale.java"]
    assert page.press(Keys.TAB * 5, Keys.ENTER) == page.find(".bar")  # past the last rule and the trail


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file name")
def test_repository_text_stays_text(working_directory, report, page):
    text = "</script><!--<script><u id=x>$data &amp; \u202e"
    source = STALE_PARAM.replace("{}", f'{{ log("{text}"); }}')
    write_files(working_directory, {"<u id=x>/__proto__/<u id=x>.java": source, "<u id=x>.java": "\0"})
    page.open(report("html"))
    assert page.texts("u") == []
    assert page.texts(".string") == ['"' + text.replace("\u202e", "\ufffd") + '"']
    assert page.files() == page.texts("#skipped code") == ["<u id=x>.java"]


def test_the_policy_lets_nothing_else_load(working_directory, report, page):
    write_files(working_directory, {"Box.java": WRONG_JAVA, "other.css": "article { display: none }"})
    page.open(report("html").replace("</head>", '<link rel="stylesheet" href="other.css"></head>'))
    assert page.find("article").is_displayed()
    (blocked,) = page.browser.get_log("browser")
    assert "Content Security Policy" in blocked["message"]


CONTRAST = """
const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
  .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
  .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
const ground = (e, own = getComputedStyle(e).backgroundColor) => (own.startsWith("rgba") ? ground(e.parentNode) : own);
const written = [...document.body.querySelectorAll("*")].filter((e) => e.offsetWidth && e.firstChild?.nodeType === 3);
const ratios = written.map((e) => light(getComputedStyle(e).color) / light(ground(e)));
return [light(ground(document.body)) < 0.5, Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))];
"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_can_be_read_in_both_schemes(working_directory, report, page, scheme):
    write_files(working_directory, PROJECT | {f"{'deep' * 20}/{'er' * 30}/{'Long' * 20}.java": STALE_PARAM})
    page.open(report("html"), 340, scheme)
    assert page.run("const all = document.documentElement; return all.scrollWidth <= all.clientWidth")
    is_dark, contrast = page.run(CONTRAST)
    assert is_dark == (scheme == "dark")
    assert contrast >= 4.5  # WCAG's level AA


def test_a_clean_run_says_so_and_lists_what_it_skipped(working_directory, report, page):
    write_files(working_directory, {"Box.java": RIGHT_JAVA, "Blob.java": "\0"})
    page.open(report("html"))
    assert (page.find("#clean").is_displayed(), page.find("#audit").is_displayed()) == (True, False)
    assert page.texts("#skipped li") == ["Blob.java: the file is binary"]


def test_copies_share_a_card_and_are_filtered_one_by_one(working_directory, report, page):
    write_files(
        working_directory, {"A.java": STALE_PARAM, "B.java": STALE_PARAM.replace("int", "long"), "C.java": STALE_PARAM}
    )
    page.open(report("html"))
    assert (page.files(), page.texts(".copies")) == (["A.java"], ["The same mistake is in 2 more descriptions"])
    page.find(".copies summary").click()
    WebDriverWait(page.browser, 60).until(lambda _: page.texts(".copies h3"))
    assert page.texts(".copies h3") == ["B.java:5", "C.java:5"]
    assert page.texts(".copies code") == ["void record(long grams) {}", "void record(int grams) {}"]
    page.find("#search").send_keys("c.java")
    assert (page.files(), page.texts(".copies")) == (["C.java"], [])


def test_5000_findings_come_a_page_at_a_time_and_all_are_searched(working_directory, page, capsys):
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    (finding,) = tcid.check().findings
    findings = [replace(finding, path=f"p{n // 100:02}/Box.java", line=n, score=1 - n / 10_000) for n in range(5000)]
    WRITERS["html"](tcid.Report([replace(finding, text=f"{finding.text} {finding.line}") for finding in findings]))
    page.open(capsys.readouterr().out)
    assert (len(page.files()), len(page.texts(".bar"))) == (50, 10)
    page.find("#more").click()
    assert page.browser.switch_to.active_element.text.startswith("51\n")
    page.find("#all-directories").click()
    assert (len(page.files()), len(page.texts(".bar"))) == (100, 50)
    page.find("#search").send_keys(":4999")
    assert page.texts(".rank") == ["5,000"]
