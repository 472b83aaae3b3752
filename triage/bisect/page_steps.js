// The list of shaders and steps, the links to them, and the keys.
const report = JSON.parse($("#report").textContent);
const isBad = step => !["first", "unchanged", "same", "trusted", "not checked"].includes(step.verdict);
const linkTo = step => `#${step.line ? "dump" : "step"}-${step.number}`;
const titleOf = shader => shader ? `${shader}: ${report.shaders[shader]}` : "pipeline";
const culprit = report.steps.find(isBad);
let current, listed = [];
const groups = new Map();

function addVerdict(parent, step) {
  add(parent, "span", "verdict", step.verdict).dataset.is = step.verdict;
}

// A game's log has tens of thousands of steps, so a shader's are added when it is first opened.
function fillGroup(group) {
  if (!group.open || group.children.length > 1) return;
  for (const step of group.steps) {
    step.link = add(group, "a");
    Object.assign(step.link, { href: linkTo(step), title: step.pass });
    add(step.link, "span", "at", step.number);
    add(step.link, "span", "pass", step.pass);
    addVerdict(step.link, step);
  }
}

function markCurrent() {
  $("nav [aria-current]")?.removeAttribute("aria-current");
  if (!listed.includes(current)) return;
  const group = groups.get(current.shader);
  group.open = true;
  fillGroup(group);
  current.link.setAttribute("aria-current", "step");
  current.link.scrollIntoView({ block: "nearest" });
}

// Each word of the filter must be in the shader's title, the pass or the verdict.
function listSteps() {
  const words = $("#filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = step => {
    const text = `${titleOf(step.shader)} ${step.pass} ${step.verdict}`.toLowerCase();
    return words.every(word => text.includes(word));
  };
  groups.clear();
  $("nav").replaceChildren();
  for (const step of report.steps) {
    if (!($("#all").checked || step.verdict !== "unchanged") || !matches(step)) continue;
    if (!groups.has(step.shader)) {
      const group = Object.assign(add($("nav"), "details"), { steps: [] });
      add(group, "summary", step.shader === culprit?.shader ? "guilty" : "", titleOf(step.shader));
      group.ontoggle = () => fillGroup(group);
      groups.set(step.shader, group);
    }
    groups.get(step.shader).steps.push(step);
  }
  listed = [...groups.values()].flatMap(group => group.steps);
  if (words.length && listed.length <= 500) {
    groups.forEach(group => fillGroup(Object.assign(group, { open: true })));
  }
  if (!listed.length) add($("nav"), "div", "note", "No step matches.");
  if (report.steps_left_out) {
    add($("nav"), "div", "note", `The page has no room for ${report.steps_left_out} more steps.`);
  }
  markCurrent();
}

function show(step) {
  current = step;
  markCurrent();
  $("#step").replaceChildren();
  const place = step.line ? `dump ${step.number} after ${step.pass} (line ${step.line})`
                          : `step ${step.number}, ${step.pass}`;
  add($("#step"), "a", "", `${place}: `).href = linkTo(step);
  addVerdict($("#step"), step);
  const missing = !step.diff && ["same", "trusted", "first"].includes(step.verdict);
  $("#details").textContent = (step.details ?? "") + (
    missing ? `The page has no room for this diff; -shader=${step.shader} makes one that has.` : "");
  $("#whole-label").hidden = !step.change;
  showDiff((!$("#whole").checked && step.change) || step.diff);
  showGraph();
  goToStart();
}

function go(step) {
  if (!step) return;
  history.replaceState(null, "", linkTo(step));
  show(step);
}

function followLink() {
  const step = report.steps.find(step => linkTo(step) === location.hash)
            ?? culprit ?? report.steps.findLast(step => step.diff) ?? report.steps[0];
  if (step) show(step);
}

function goToDoubt() {
  const doubts = report.steps.filter(step => isBad(step) || step.verdict === "not checked");
  go(doubts.find(step => step.number > current.number) ?? doubts[0]);
}

const keys = {
  j: () => go(listed[listed.indexOf(current) + 1]),
  k: () => go(listed[listed.indexOf(current) - 1]),
  b: goToDoubt,
  n: () => goToChange(1),
  p: () => goToChange(-1),
  w: () => isBad(current) || !culprit ? goToStart() : go(culprit),
  a: () => $("#unfold").click(),
  v: () => $("#values").click(),
  g: () => $("#show-graph").click(),
  "/": () => $("#filter").focus(),
  "?": () => $("#keys").showModal(),
};

document.onkeydown = event => {
  if (event.target === $("#filter")) {
    if (event.key === "Enter" || event.key === "Escape") $("#filter").blur();
  } else if (Object.hasOwn(keys, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    keys[event.key]();
  }
};
document.title = $("#summary").textContent = report.summary;
$("#file").textContent = report.file;
$("#all").onchange = $("#filter").oninput = listSteps;
$("#whole").onchange = $("#unfold").onchange = $("#values").onchange = () => show(current);
$("#show-graph").onchange = () => {
  showGraph();
  goToRow(shown.rows[shown.at]);
};
$("#show-keys").onclick = keys["?"];
$("#code").onclick = event => light(event.target.closest(".value"));
window.onhashchange = followLink;
listSteps();
followLink();
current?.link?.scrollIntoView({ block: "center" });
