// The two sides of one step. Everything from the log is added as text, and never as markup.
const SAME = 0, CHANGED = 1, REMOVED = 2, ADDED = 3, CONTEXT = 4;
const $ = selector => document.querySelector(selector);
const $$ = selector => [...document.querySelectorAll(selector)];
const TOKEN = /\/\/.*|%\w+|@?[A-Za-z_]\w*|-?\d[\w.]*|\s+|[^]/g;
const KEYWORD = /^(if|else|loop|block|impl|break|continue|return|halt|goto|call|decl_\w+)$/;
let shown = { rows: [] };

function add(parent, tag, className = "", text = "") {
  return parent.appendChild(
    Object.assign(document.createElement(tag), { className, textContent: text }));
}

// Gives each row its two cells, where it has them. Each function numbers its values anew, and so
// does each side; `scope` tells them apart.
function readRows(diff) {
  const lines = [0, 0], functions = [0, 0];
  const values = [0, 1].map(side => new Map(diff.run?.[side].values));
  return diff.rows.map(([kind, before, after = before], at) => ({
    kind, at,
    cells: [before, after].map((text, side) => {
      if (kind === (side ? REMOVED : ADDED)) return null;
      if (text.startsWith("impl ")) functions[side]++;
      return {
        text, line: ++lines[side], scope: `${side} ${functions[side]} `,
        value: values[side].get(at), wrong: diff.run?.[side].wrong === at,
      };
    }),
  }));
}

// The positions in each list of the tokens that the other lacks, by their longest common
// subsequence. A pass renumbers all that follows a change, so values count as equal unless nothing
// else differs.
function findNovel(sides, blind = true) {
  const [a, b] = sides.map(tokens => tokens.map(
    token => /^\s/.test(token) ? " " : blind && token[0] === "%" ? "%" : token));
  const novel = [new Set(a.keys()), new Set(b.keys())];
  if (a.length * b.length > 1e5) return novel;
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length; i--;) {
    for (let j = b.length; j--;) {
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1
                                   : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (a[i] === b[j]) {
      novel[0].delete(i++);
      novel[1].delete(j++);
    } else if (common[i + 1][j] >= common[i][j + 1]) i++;
    else j++;
  }
  return blind && !novel[0].size && !novel[1].size ? findNovel(sides, false) : novel;
}

function addCode(element, cell, tokens, novel) {
  const equals = tokens.indexOf("="), first = tokens.findIndex(token => token[0] === "%");
  const defines = first >= 0 && first < equals && !cell.text.trimStart().startsWith("@");
  tokens.forEach((token, i) => {
    const kind = token[0] === "%" ? (defines && i === first ? "value def" : "value")
               : token.startsWith("//") ? "comment"
               : KEYWORD.test(token) ? "keyword"
               : token[0] === "@" || (defines && i === equals + 2 && token !== "(") ? "operation"
               : /^-?\d/.test(token) ? "number" : "";
    const isNovel = novel?.has(i) && token.trim();
    if (!kind && !isNovel) return element.append(token);
    const span = add(element, "span", isNovel ? `${kind} novel` : kind, token);
    if (token[0] === "%") span.dataset.value = cell.scope + token;
  });
}

function makeRow(row) {
  const element = document.createElement("tr");
  element.className = row.kind === SAME ? "same" : "changed";
  element.dataset.at = row.at;
  const tokens = row.cells.map(cell => cell?.text.match(TOKEN) ?? []);
  // Lines that only stand side by side are left alone.
  const areAlike = row.kind === CHANGED && row.cells.every(cell => cell.text.includes("%"));
  const novel = areAlike ? findNovel(tokens) : [];
  const bits = row.cells.map(cell => cell?.value?.replace(/ \(.*?\)/g, ""));
  row.cells.forEach((cell, side) => {
    add(element, "td", "line", cell?.line ?? "");
    const code = add(element, "td", "code");
    if (!cell) return;
    if (row.kind !== SAME) code.classList.add(side ? "added" : "removed");
    code.classList.toggle("wrong", cell.wrong);
    addCode(code, cell, tokens[side], novel[side]);
    const apart = cell.wrong || (row.kind === SAME && bits[0] && bits[1] && bits[0] !== bits[1]);
    if (cell.value && $("#values").checked) add(code, "span", apart ? "run apart" : "run", `  ${cell.value}`);
  });
  return element;
}

function makeFold(rows) {
  const element = document.createElement("tr");
  element.className = "fold";
  element.rows = rows;
  element.unfold = () => element.replaceWith(...rows.map(makeRow));
  const cell = add(element, "td");
  cell.colSpan = 4;
  add(cell, "button", "", `${rows.length} unchanged lines`).onclick = element.unfold;
  return element;
}

function showDiff(diff) {
  const rows = diff ? readRows(diff) : [], near = new Set(), body = document.createElement("tbody");
  for (const row of rows.filter(row => row.kind !== SAME || row.cells.some(cell => cell.wrong))) {
    for (let at = row.at - CONTEXT; at <= row.at + CONTEXT; at++) near.add(at);
  }
  const folds = near.size && !$("#unfold").checked;
  for (let at = 0, end; at < rows.length; at = end) {
    for (end = at + 1; folds && !near.has(at) && end < rows.length && !near.has(end);) end++;
    if (end - at > CONTEXT) body.append(makeFold(rows.slice(at, end)));
    else body.append(...rows.slice(at, end).map(makeRow));
  }
  shown = { rows, at: -1 };
  $("tbody").replaceWith(body);
  $("#code").scrollTop = 0;
}

function goToRow(row) {
  if (!row) return;
  $$("tr.fold").find(fold => fold.rows.includes(row))?.unfold();
  shown.at = row.at;
  $(`tr[data-at="${row.at}"]`).scrollIntoView({ block: "center" });
}

// The first wrong value, or else the first change to an instruction.
function goToStart() {
  const find = test => shown.rows.find(test);
  goToRow(find(row => row.cells[1]?.wrong) ?? find(row => row.cells[0]?.wrong)
          ?? find(row => row.kind !== SAME && row.cells.some(cell => cell?.text.includes("%")))
          ?? find(row => row.kind !== SAME));
}

function goToChange(direction) {
  const starts = shown.rows.filter(
    row => row.kind !== SAME && (!row.at || shown.rows[row.at - 1].kind === SAME));
  goToRow(direction > 0 ? starts.find(row => row.at > shown.at)
                        : starts.findLast(row => row.at < shown.at));
}

// In an unchanged row the values of the two sides correspond, so the twin is lit as well.
function light(span) {
  const wasLit = span?.classList.contains("lit");
  $$(".lit").forEach(old => old.classList.remove("lit"));
  if (!span || wasLit) return;
  const all = $$(".value"), names = [span.dataset.value];
  const paired = all.find(use => use.dataset.value === names[0] && use.closest("tr.same"));
  if (paired) {
    const inRow = [...paired.closest("tr").querySelectorAll(".value")];
    names.push(inRow[(inRow.indexOf(paired) + inRow.length / 2) % inRow.length]?.dataset.value);
  }
  all.filter(use => names.includes(use.dataset.value)).forEach(use => use.classList.add("lit"));
}
