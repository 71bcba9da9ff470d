// What only the wall does: it slides rows to their new places, and shows a
// host's action for a while.

import { find } from "./live.js";

const calm = matchMedia("(prefers-reduced-motion: reduce)");
const rows = () => [...document.querySelectorAll("[data-seat]")];
const top = row => row.getBoundingClientRect().top;

let before, actions, newsOver;

document.addEventListener("showing", () => {
  before = new Map(rows().map(row => [row.dataset.seat, top(row)]));
  actions = find(".stage").dataset.actions;
});

document.addEventListener("shown", () => {
  const stage = find(".stage").dataset;
  document.body.dataset.scene = stage.scene;
  if (stage.actions !== actions) {
    document.body.classList.add("news");
    clearTimeout(newsOver);
    newsOver = setTimeout(() => document.body.classList.remove("news"), 15_000);
  }
  if (calm.matches) return;
  for (const row of rows()) {
    const from = before.get(row.dataset.seat);
    const start = from === undefined ? { opacity: 0 } : { translate: `0 ${from - top(row)}px` };
    row.animate([{ ...start, offset: 0 }], { duration: 400, easing: "ease-out" });
  }
});
