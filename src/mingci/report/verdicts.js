"use strict";
// The data are columns, with a row a phrase, commonest first. Text enters the page as nodes only.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const CERTAINTY = ["uncertain", "certain", "corrected"];
const METAPHOR = data.labels.indexOf("metaphor");
const PAGE = 100;
const ORDERS = {
  certain: (row) => (data.certainty[row] ? 0 : 1),
  common: () => 0,
  score: (row) => -data.score[row],
  doubt: (row) => Math.abs(data.score[row] - 500),
};
const everyRow = Uint32Array.from(data.phrase.keys());
const linesOf = groupBy(data.lines.row.keys(), (line) => data.lines.row[line]);
const rowsOf = groupBy(everyRow, (row) => data.sourceWord[row]);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const isMetaphor = (row) => data.label[row] === METAPHOR;
const note = (text) => element("p", { className: "note" }, text);

function paged(items, size, container, draw) {
  let shown = 0;
  const more = element("button", { onclick: next });
  function next() {
    for (const item of items.slice(shown, (shown += size))) container.append(draw(item));
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${count(items.length - shown)} left)`;
  }
  next();
  return more;
}

// A heading that starts with # is that of a column of numbers.
function table(className, headings, items, cellsOf, size = PAGE) {
  const style = (place) => ({ className: headings[place][0] === "#" ? "number" : "" });
  const tr = (tag, cells) => element("tr", {}, ...cells.map((cell, at) => element(tag, style(at), cell)));
  const head = element("thead", {}, tr("th", headings.map((text) => text.replace(/^#/, ""))));
  const body = element("tbody", {});
  const more = paged(items, size, body, (item) => tr("td", cellsOf(item)));
  return element("div", { className: "scroll" }, element("table", { className }, head, body), more);
}

function sourceLink(word) {
  const text = data.sourceWords[word];
  return element("a", { href: `#source/${encodeURIComponent(text)}` }, text);
}

function bar(share) {
  return element("span", { className: "bar" }, element("span", { style: `width:${100 * share}%` }));
}

function concordance(row) {
  const { left, match, right, origin } = data.lines;
  const [first, ...rest] = (linesOf.get(row) ?? []).map((at) => [
    element("div", { className: "line", title: left[at] + match[at] + right[at] },
      element("span", {}, left[at]), element("b", {}, match[at]), element("span", {}, right[at])),
    element("div", { className: "origin" }, origin[at]),
  ]);
  if (!first) return element("span", { className: "note" }, `mingci explain ${data.phrase[row]}`);
  return element("details", {}, element("summary", {}, ...first), ...rest.flat());
}

function phraseTable(rows, size) {
  const headings = ["phrase", "source word", "label", "#score", "#occurrences", "concordance (click for more)"];
  return table("phrases", headings, rows, (row) => {
    const label = data.labels[data.label[row]], certainty = CERTAINTY[data.certainty[row]];
    return [
      data.phrase[row],
      sourceLink(data.sourceWord[row]),
      element("span", { className: `label ${label} ${certainty}`, title: certainty }, label),
      (data.score[row] / 1000).toFixed(2),
      count(data.occurrences[row]),
      concordance(row),
    ];
  }, size);
}

// Keys are few whole numbers, so grouping sorts them in one pass and keeps the commonest first.
function sortedBy(rows, keyOf) {
  return [...groupBy(rows, keyOf)].sort(([a], [b]) => a - b).flatMap(([, group]) => group);
}

function showVerdicts() {
  const query = $("query").value.trim();
  const label = data.labels.indexOf($("label").value);
  const allowed = { "": [0, 1, 2], uncertain: [0], certain: [1, 2], corrected: [2] }[$("certainty").value];
  const matches = query
    ? everyRow.filter((row) => data.phrase[row].includes(query) || data.plain[row]?.includes(query))
    : everyRow;
  const rows = matches.filter((row) => (label < 0 || data.label[row] === label) && allowed.includes(data.certainty[row]));
  const others = query ? matches.length - rows.length : 0;
  $("found").value = counted(rows.length, "phrase") + (others ? `; the filters hide ${count(others)} more` : "");
  $("verdict-table").replaceChildren(phraseTable(sortedBy(rows, ORDERS[$("order").value]), PAGE));
}

function showSources() {
  const query = $("source-query").value.trim();
  const words = [...rowsOf]
    .filter(([word]) => data.sourceWords[word].includes(query))
    .map(([word, rows]) => {
      const metaphors = rows.filter(isMetaphor);
      return { word, rows, metaphors, uses: metaphors.reduce((sum, row) => sum + data.occurrences[row], 0) };
    })
    .sort((a, b) => b.uses - a.uses);
  const headings = ["source word", "#phrases", "#metaphors", "#their occurrences", "commonest metaphors"];
  $("source-table").replaceChildren(table("", headings, words, ({ word, rows, metaphors, uses }) => [
    sourceLink(word), count(rows.length), count(metaphors.length), count(uses),
    metaphors.slice(0, 6).map((row) => data.phrase[row]).join("　"),
  ]));
}

function showSource(text) {
  const rows = rowsOf.get(data.sourceWords.indexOf(text)) ?? [];
  const tally = (some) => `${counted(some.length, "phrase")}, ${counted(some.filter(isMetaphor).length, "metaphor")}`;
  const byCluster = groupBy(rows, (row) => data.cluster[row]);
  const isAlone = (row) => data.cluster[row] < 0 || byCluster.get(data.cluster[row]).length === 1;
  const clusters = [...byCluster.values()].filter(([row]) => !isAlone(row)).sort((a, b) => b.length - a.length);
  const group = (title, some, size) =>
    element("div", { className: "cluster" }, element("h3", {}, `${title}: ${tally(some)}`), phraseTable(some, size));
  const list = element("div", {}), alone = rows.filter(isAlone);
  $("source-view").replaceChildren(
    element("h2", {}, text),
    note(`${tally(rows)}. The phrases of a cluster stand in like sentences.`),
    list,
    paged([...clusters.entries()], 10, list, ([at, some]) => group(`Cluster ${at + 1}`, some, 10)),
    alone.length ? group("In no cluster", alone, PAGE) : "",
  );
}

function showRates() {
  const { size, groups } = data.rates[$("by").selectedIndex];
  const most = Math.max(...groups.map((group) => group.per_10000_words), 1e-9);
  $("rate-note").value = size > groups.length
    ? `The ${count(groups.length)} largest of ${count(size)}; mingci export rates gives all.` : "";
  const headings = [" ", "#documents", "#words", "#metaphors", "#per 10,000 words", " "];
  $("rate-table").replaceChildren(table("", headings, groups, (group) => [
    group.value ?? element("i", {}, "none"),
    count(group.documents), count(group.words), count(group.metaphors),
    group.per_10000_words?.toFixed(1) ?? "", bar(group.per_10000_words / most),
  ]));
}

function show() {
  const views = { verdicts: showVerdicts, sources: showSources, source: showSource, rates: showRates, methods() {} };
  const [asked, word = ""] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(views, asked) ? asked : "verdicts";
  for (const each in views) $(`${each}-view`).hidden = each !== name;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash.startsWith(`#${name}`) ? "page" : null;
  }
  views[name](decodeURIComponent(word));
}

$("by").append(...data.rates.map(({ by }) => new Option(by)));
document.querySelectorAll(".controls").forEach((controls) => (controls.oninput = show));
onhashchange = () => (show(), scrollTo(0, 0));
show();
