"use strict";
// Repository content is inserted only as text nodes. The Content Security Policy forbids assigning HTML.

const PAGE_SIZE = 50;
const MAX_BARS = 10;
const TAGS_BY_STYLE = new Map([
  ["claim", "mark"],
  ["evidence", "mark"],
  ["old", "del"],
  ["new", "ins"],
  ["name", "code"],
]);
const KIND_LABELS = {
  test: "Test title",
  summary: "Doc comment summary",
  param: "Doc comment @param",
  return: "Doc comment @return",
  throws: "Doc comment @throws",
  comment: "Comment",
};

const getElement = (id) => document.getElementById(id);
const report = JSON.parse(getElement("data").textContent);
const rules = Object.keys(report.rules).filter((rule) => report.findings.some((finding) => finding.rule === rule));
const ruleControls = new Map();
// `selectedPath` is a directory with a trailing slash, or a file. `isFlat` excludes its subdirectories.
const view = { selectedPath: "", isFlat: false, showsAllBars: false, matches: [], groups: [] };

function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function createButton(className, onClick, ...children) {
  const element = createElement("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

const formatNumber = (value) => value.toLocaleString("en");
const formatCount = (value, noun) => `${formatNumber(value)} ${noun}${value === 1 ? "" : "s"}`;
const getRuleClass = (rule) => `rule-${Object.keys(report.rules).indexOf(rule) % 6}`;
const getDirectory = (path) => path.slice(0, path.lastIndexOf("/") + 1);
const getPlainText = (runs) => runs.map((run) => (Array.isArray(run) ? run[0] : run)).join("");
const renderRuns = (runs) =>
  runs.map((run) =>
    Array.isArray(run) ? run[0] && createElement(TAGS_BY_STYLE.get(run[1]) ?? "span", run[1], run[0]) : run,
  );

function groupBy(items, getKey) {
  const groups = new Map();
  for (const item of items) {
    const key = getKey(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Cards

function createRow(className, label, runs) {
  const code = createElement("code", "", ...renderRuns(runs));
  code.style.setProperty("--indent", Math.max(0, code.textContent.search(/\S/)));
  return createElement("div", `row ${className}`, createElement("span", "gutter", label), code);
}

function createListing(rows) {
  const element = createElement("div", "listing");
  element.style.setProperty("--digits", String(rows.at(-1)?.[0]).length);
  rows.forEach(([line, runs], index) => {
    const gap = index ? line - rows[index - 1][0] - 1 : 0;
    if (gap > 0) element.append(createRow("gap", "\u22ee", [formatCount(gap, "line")]));
    element.append(createRow(runs.some((run) => run[1] === "evidence") ? "evidence-line" : "", String(line), runs));
  });
  return element;
}

function createHeading(finding) {
  const directory = getDirectory(finding.path);
  const file = createElement(
    "span",
    "file",
    createElement("b", "", finding.path.slice(directory.length)),
    `:${finding.line}`,
  );
  const rule = createElement("span", `rule ${getRuleClass(finding.rule)}`, finding.rule);
  rule.title = report.rules[finding.rule];
  const score = createElement("span", "score", `score ${finding.score.toFixed(2)}`);
  return createElement(
    "header",
    "",
    createElement(
      "h2",
      "",
      createElement("span", "rank", formatNumber(finding.rank)),
      createElement("span", "", directory, file),
    ),
    createElement("p", "tags", finding.by_judge && createElement("span", "", "by the judge"), rule, score),
    createElement("p", "message", ...renderRuns(finding.message)),
  );
}

/** Returns a collapsed list of `copies`. Their code is added on expansion, since a group can have thousands. */
function buildCopyList(copies) {
  const summary = createElement(
    "summary",
    "",
    `The same mistake is in ${formatCount(copies.length, "more description")}`,
  );
  const details = createElement("details", "copies", summary);
  const appendCopies = () => {
    for (const { path, line, code, rejection_reason: reason } of copies) {
      details.append(createElement("h3", "", `${path}:${line}`), createListing(code));
      if (reason) details.append(createElement("p", "rejection", `Not fixed: ${reason}.`));
    }
  };
  details.addEventListener("toggle", appendCopies, { once: true });
  return details;
}

function createCard([finding, ...copies]) {
  const createPanel = (className, title, ...children) =>
    createElement("div", className, createElement("h3", "", title), ...children);
  const panels = createElement(
    "div",
    "panels",
    createPanel("prose", KIND_LABELS[finding.kind], createElement("blockquote", "", ...renderRuns(finding.text))),
    createPanel("source", "Code", createListing(finding.code)),
  );
  if (finding.diff) {
    const [before, after] = finding.diff;
    const diff = createElement(
      "div",
      "listing diff",
      createRow("removed", "\u2212", before),
      createRow("added", "+", after),
    );
    const rejection =
      finding.rejection_reason && createElement("p", "rejection", `Not fixed: ${finding.rejection_reason}.`);
    panels.append(createPanel("edit", finding.suggestion_prefix, diff, rejection));
  }
  const copyList = copies.length > 0 && buildCopyList(copies);
  return Object.assign(createElement("article", "", createHeading(finding), panels, copyList), { tabIndex: -1 });
}

/** Appends a page of cards, and returns the first. Rendering thousands would slow down each key press. */
function appendCards() {
  const renderedCount = getElement("findings").childElementCount;
  const cards = view.groups.slice(renderedCount, renderedCount + PAGE_SIZE).map(createCard);
  const remainingCount = view.groups.length - renderedCount - cards.length;
  getElement("findings").append(...cards);
  getElement("more").hidden = !remainingCount;
  getElement("more").textContent =
    `Show ${Math.min(remainingCount, PAGE_SIZE)} more` +
    (remainingCount > PAGE_SIZE ? ` of ${formatNumber(remainingCount)}` : "");
  return cards[0];
}

// The chart, which is also the filter by directory

function isInSelectedPath(path) {
  if (view.isFlat) return getDirectory(path) === view.selectedPath;
  return view.selectedPath === getDirectory(view.selectedPath)
    ? path.startsWith(view.selectedPath)
    : path === view.selectedPath;
}

function selectPath(selectedPath, isFlat = false) {
  Object.assign(view, { selectedPath, isFlat, showsAllBars: false });
  applyFilters();
  (getElement("chart").querySelector("button") ?? getElement("breadcrumbs").querySelector("button"))?.focus({
    preventScroll: true,
  });
}

function findCommonDirectory(findings) {
  let directory = getDirectory(findings[0].path);
  for (const { path } of findings) {
    while (!path.startsWith(directory)) directory = getDirectory(directory.slice(0, -1));
  }
  return directory;
}

function createBar(label, findings, maxCount, onClick) {
  const track = createElement("span", "track");
  const byRule = groupBy(findings, (finding) => finding.rule);
  const presentRules = rules.filter((rule) => byRule.has(rule));
  for (const rule of presentRules) {
    const segment = track.appendChild(createElement("span", getRuleClass(rule)));
    segment.style.width = `${(100 * byRule.get(rule).length) / maxCount}%`;
  }
  const element = createButton(
    "bar",
    onClick,
    createElement("span", "label", ...label),
    createElement("span", "count", formatNumber(findings.length)),
    track,
  );
  element.title = presentRules.map((rule) => `${rule}: ${formatNumber(byRule.get(rule).length)}`).join(", ");
  return element;
}

/** Partitions `findings` below their common directory. The group of that directory's own files `isFlat`. */
function partitionFindings(findings) {
  const rootDirectory = findCommonDirectory(findings);
  const groups = groupBy(
    findings,
    ({ path }) => path.slice(0, path.indexOf("/", rootDirectory.length) + 1) || rootDirectory,
  );
  return [...groups].map(([path, members]) => ({
    path: findCommonDirectory(members),
    isFlat: path === rootDirectory,
    findings: members,
  }));
}

/** Groups `findings` by directory, largest first, split into up to `MAX_BARS` groups. One directory gives its files. */
function buildChartGroups(findings) {
  const compareBySize = (first, second) =>
    second.findings.length - first.findings.length || (first.path < second.path ? -1 : 1);
  const groups = partitionFindings(findings);
  if (groups.length === 1) {
    return [...groupBy(findings, ({ path }) => path)]
      .map(([path, members]) => ({ path, findings: members }))
      .sort(compareBySize);
  }
  for (let index = 0; index < groups.sort(compareBySize).length; index++) {
    const parts = partitionFindings(groups[index].findings);
    if (parts.length > 1 && groups.length + parts.length - 1 <= MAX_BARS) groups.splice(index--, 1, ...parts);
  }
  return groups;
}

function drawChart() {
  const rootDirectory = view.matches.length ? findCommonDirectory(view.matches) : getDirectory(view.selectedPath);
  const groups = view.matches.length ? buildChartGroups(view.matches) : [];
  const bars = groups.slice(0, view.showsAllBars ? undefined : MAX_BARS).map(({ path, isFlat, findings }) => {
    const parentPath = getDirectory(path.slice(rootDirectory.length, -1));
    const name = path.slice(rootDirectory.length + parentPath.length) || "./";
    const label = [
      createElement("span", "parent-path", parentPath),
      createElement("span", "", name + (isFlat ? "*" : "")),
    ];
    return createBar(label, findings, groups[0].findings.length, () => selectPath(path, isFlat));
  });
  getElement("chart").replaceChildren(...bars);
  getElement("all-directories").hidden = bars.length === groups.length;
  getElement("all-directories").textContent = `Show ${formatNumber(groups.length - bars.length)} more`;
  const segments =
    (view.selectedPath.length > rootDirectory.length ? view.selectedPath : rootDirectory).match(/[^/]*\/|[^/]+/g) ?? [];
  const links = segments.map((segment, index) =>
    createButton("link", () => selectPath(segments.slice(0, index + 1).join("")), segment),
  );
  getElement("breadcrumbs").replaceChildren(
    createButton("link", () => selectPath(""), `${report.project}/`),
    ...links,
  );
}

// Filters

function applyFilters() {
  const words = getElement("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const minScore = getElement("score").valueAsNumber;
  const candidates = report.findings.filter(
    ({ score, path, searchText }) =>
      Number(score.toFixed(2)) >= minScore &&
      isInSelectedPath(path) &&
      words.every((word) => searchText.includes(word)),
  );
  const byRule = groupBy(candidates, (finding) => finding.rule);
  for (const [rule, { countLabel }] of ruleControls)
    countLabel.textContent = formatNumber(byRule.get(rule)?.length ?? 0);
  view.matches = candidates.filter((finding) => ruleControls.get(finding.rule).checkbox.checked);
  view.groups = [...groupBy(view.matches, (finding) => finding.group).values()];
  const totalText = formatCount(report.findings.length, "finding");
  const isFiltered = view.matches.length < report.findings.length;
  getElement("count").textContent = isFiltered
    ? `${formatNumber(view.matches.length)} of ${totalText}`
    : `${totalText}, highest priority first`;
  getElement("min-score").textContent = minScore.toFixed(2);
  getElement("reset").hidden = !isFiltered;
  getElement("unmatched").hidden = view.matches.length > 0;
  getElement("findings").replaceChildren();
  appendCards();
  drawChart();
  if (
    getComputedStyle(document.querySelector("aside")).position === "sticky" &&
    scrollY > getElement("audit").offsetTop
  ) {
    getElement("audit").scrollIntoView();
  }
}

function resetFilters() {
  getElement("search").value = "";
  getElement("score").value = 0;
  for (const { checkbox } of ruleControls.values()) checkbox.checked = true;
  Object.assign(view, { selectedPath: "", isFlat: false });
  applyFilters();
  getElement("results").focus({ preventScroll: true });
}

function handleKeyDown(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === getElement("search")) return;
  const current = event.target.closest("article");
  let next;
  if (event.key === "/") next = getElement("search");
  if (event.key === "j") next = current ? (current.nextSibling ?? appendCards()) : getElement("findings").firstChild;
  if (event.key === "k") next = current?.previousSibling;
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (next.matches("article")) next.scrollIntoView();
}

function initializeFilters() {
  report.findings.forEach((finding) => {
    finding.rank = finding.group + 1;
    finding.searchText =
      `${finding.path}:${finding.line} ${getPlainText(finding.text)} ${getPlainText(finding.message)}`.toLowerCase();
  });
  const lowestScore = report.findings.reduce((minimum, { score }) => Math.min(minimum, score), 0.9);
  getElement("score").min = (Math.floor(lowestScore * 10) / 10).toFixed(1);
  for (const rule of rules) {
    const checkbox = Object.assign(createElement("input", getRuleClass(rule)), {
      type: "checkbox",
      checked: true,
      value: rule,
    });
    const countLabel = createElement("span", "count");
    getElement("rules").appendChild(createElement("label", "", checkbox, rule, countLabel)).title = report.rules[rule];
    ruleControls.set(rule, { checkbox, countLabel });
  }
  document.querySelector("aside").addEventListener("input", applyFilters);
  document.addEventListener("keydown", handleKeyDown);
  getElement("reset").addEventListener("click", resetFilters);
  getElement("more").addEventListener("click", () => appendCards().focus());
  getElement("all-directories").addEventListener("click", () => {
    view.showsAllBars = true;
    drawChart();
    getElement("chart").children[MAX_BARS].focus();
  });
  applyFilters();
}

document.title = `${report.project}: tcid report`;
getElement("project").textContent = report.project;
getElement("totals").textContent = report.totals;
Object.assign(getElement("judge"), { textContent: report.judge, hidden: !report.judge });
getElement("skipped").hidden = !report.skipped.length;
getElement("skipped").firstChild.textContent = `${formatCount(report.skipped.length, "file")} skipped`;
for (const [path, reason] of report.skipped) {
  getElement("skipped").lastChild.append(createElement("li", "", createElement("code", "", path), `: ${reason}`));
}
getElement(report.findings.length ? "audit" : "clean").hidden = false;
if (report.findings.length) initializeFilters();
else document.querySelector(".skip").remove();
