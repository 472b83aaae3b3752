// The control-flow graph of each side, read from the printed blocks. NIR is structured, so source
// order and nesting already lay it out: a block stands below the one before, as far right as it is
// indented.
const BOX_WIDTH = 44, BOX_HEIGHT = 20, ROW_PITCH = 36, DEPTH_PITCH = 26, MARGIN = 34;

function addSvg(parent, tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

function readBlocks(side) {
  const blocks = new Map();
  let block;
  for (const row of shown.rows) {
    const cell = row.cells[side], label = cell?.text.match(/^( *)(?:con |div )?block (b\d+):/);
    if (label) {
      const depth = Math.max(Math.floor(label[1].length / 4) - 1, 0);
      block = { name: label[2], row, successors: [],
                x: MARGIN + depth * DEPTH_PITCH, y: (blocks.size + 1) * ROW_PITCH };
      blocks.set(cell.scope + block.name, block);
    }
    if (!block) continue;
    block.changed ||= row.kind !== SAME;
    block.wrong ||= cell?.wrong;
    const successors = cell?.text.match(/succs:([ \w]*)/)?.[1].match(/b\d+/g) ?? [];
    block.successors.push(...successors.map(name => cell.scope + name));
  }
  return blocks;
}

// An edge to the next block goes straight down. Others pass on the left, or, going back, on the
// right, further out the longer they are.
function edgePath(from, to) {
  if (to.y === from.y + ROW_PITCH) {
    return `M${from.x + BOX_WIDTH / 2},${from.y + BOX_HEIGHT} L${to.x + BOX_WIDTH / 2},${to.y}`;
  }
  const back = to.y <= from.y, reach = Math.min(14 + Math.abs(to.y - from.y) / 12, MARGIN);
  const [x1, x2] = [from, to].map(block => block.x + (back ? BOX_WIDTH : 0));
  const y1 = from.y + BOX_HEIGHT * 0.7, y2 = to.y + BOX_HEIGHT * 0.3;
  const out = back ? Math.max(x1, x2) + reach : Math.min(x1, x2) - reach;
  return `M${x1},${y1} C${out},${y1} ${out},${y2} ${x2},${y2}`;
}

function drawGraph(side) {
  const blocks = readBlocks(side), all = [...blocks.values()];
  const width = all.reduce((most, block) => Math.max(most, block.x), MARGIN) + BOX_WIDTH + MARGIN;
  const svg = addSvg($("#graph"), "svg", { width, height: (all.length + 1) * ROW_PITCH });
  const marker = addSvg(svg, "marker", { id: `arrow${side}`, refX: 6, refY: 3, markerWidth: 7,
                                         markerHeight: 7, orient: "auto" });
  addSvg(marker, "path", { d: "M0,0 L6,3 L0,6 z" });
  addSvg(svg, "text", { x: MARGIN + BOX_WIDTH / 2, y: 20 }).textContent = side ? "after" : "before";
  for (const block of all) {
    for (const to of block.successors.map(name => blocks.get(name)).filter(Boolean)) {
      addSvg(svg, "path", { d: edgePath(block, to), "marker-end": `url(#arrow${side})`,
                            class: to.y <= block.y ? "edge back" : "edge" });
    }
    const node = addSvg(svg, "g", { class: block.wrong ? "wrong" : block.changed ? "changed" : "" });
    addSvg(node, "rect", { x: block.x, y: block.y, width: BOX_WIDTH, height: BOX_HEIGHT, rx: 4 });
    addSvg(node, "text", { x: block.x + BOX_WIDTH / 2, y: block.y + 14 }).textContent = block.name;
    node.onclick = () => goToRow(block.row);
  }
}

function showGraph() {
  $("#graph").replaceChildren();
  $("#graph").hidden = !$("#show-graph").checked;
  if ($("#graph").hidden) return;
  [0, 1].forEach(drawGraph);
  $("#graph .wrong")?.scrollIntoView({ block: "center" });
}
