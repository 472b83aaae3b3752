const text = selector => $(selector).textContent.replace(/\s+/g, " ").trim();
const inView = element => {
  const box = element.getBoundingClientRect(), pane = $("#code").getBoundingClientRect();
  return box.top >= pane.top && box.bottom <= pane.bottom;
};
say(`opens at: ${text("#step")}`);
for (const cell of $$("td.wrong")) {
  say(`wrong: line ${cell.previousSibling.textContent}, in view ${inView(cell)}: ` +
      cell.textContent.replace(/\s+/g, " "));
}
say(`within a line: ${$$(".novel").length > 0}`);
$("td.wrong .value").click();
say(`lit: ${$$(".lit").length > 1}`);

const folded = $$("tbody tr").length;
press("a");
say(`unfolds: ${$$("tbody tr").length > folded && !$("tr.fold")}`);
say(`colours: ${["operation", "number", "keyword"].filter(kind => $(`.code .${kind}`))}`);
press("v");
say(`values hidden: ${!$(".run")}`);
press("g");
say(`graph: ${$$("#graph svg").length} sides, ${$$("#graph .wrong").length} wrong blocks, ` +
    `edges ${$$("#graph .edge").length > 0}`);

press("k");
say(`after k: ${location.hash} ${text("nav [aria-current] .pass")}`);
press("w");
say(`after w: ${location.hash}`);
location.hash = "#dump-1";
await settle();
say(`by link: ${text("#step")}`);

$("#filter").value = "cs folding differs";
$("#filter").oninput();
say(`filtered: ${$$("nav a .at").map(at => at.textContent)}`);
$("#filter").value = "fs";
$("#filter").oninput();
say(`filtered: ${text("nav")}`);
press("?");
say(`keys: ${$("#keys").open}, all listed ` +
    Object.keys(keys).every(key => $$("kbd").some(kbd => kbd.textContent === key)));
