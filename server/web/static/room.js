// Keeps the projector up to date. The server renders it; this only swaps it in
// and runs the clock between events.

const wall = document.getElementById("wall");
const offline = document.getElementById("offline");
const spoken = document.getElementById("spoken");
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const longestSilence = 25_000; // the server speaks every 10 s

let events, retry, shown, failures = 0;
let newsUntil = 0;
let clock; // the milliseconds that were left, and when

// EventSource gives up for good at a proxy's error page, and never notices a
// connection that has silently died, so the retrying is done here.
function listen() {
  events = new EventSource(location.pathname + "/events");
  events.onerror = () => retryIn(0);
  events.onmessage = ({ data }) => {
    const [left, html] = data.split("\n");
    clock = { left: Number(left), at: performance.now() };
    offline.textContent = "";
    failures = 0;
    if (html !== shown) show(html);
    tick();
    retryIn(longestSilence);
  };
  retryIn(longestSilence);
}

function retryIn(delay) {
  clearTimeout(retry);
  retry = setTimeout(() => {
    events.close();
    offline.textContent = "Reconnecting…";
    retry = setTimeout(listen, Math.min(500 * 2 ** failures++, 8000) * (0.5 + Math.random()));
  }, delay);
}

function show(html) {
  const rows = () => [...wall.querySelectorAll("[data-seat]")];
  const before = new Map(rows().map(row => [row.dataset.seat, row.getBoundingClientRect().top]));
  const { actions } = wall.querySelector(".stage").dataset;
  wall.innerHTML = shown = html;
  const stage = wall.querySelector(".stage");
  if (stage.dataset.actions !== actions) newsUntil = performance.now() + 15_000;
  document.body.dataset.scene = stage.dataset.scene;
  const headline = stage.querySelector("h2").textContent;
  if (spoken.textContent !== headline) spoken.textContent = headline;
  if (calm.matches) return;
  for (const row of rows()) {
    const from = before.get(row.dataset.seat);
    const start = from === undefined ? { opacity: 0 } : { translate: `0 ${from - row.getBoundingClientRect().top}px` };
    row.animate([{ ...start, offset: 0 }], { duration: 400, easing: "ease-out" });
  }
}

function tick() {
  wall.classList.toggle("news", performance.now() < newsUntil);
  const stage = wall.querySelector(".stage");
  const seconds = document.getElementById("seconds");
  if (!clock || !seconds) return;
  const passed = stage.dataset.state === "running" ? performance.now() - clock.at : 0;
  const left = Math.max(clock.left - passed, 0) / 1000;
  seconds.textContent = Math.ceil(left);
  stage.querySelector("progress")?.setAttribute("value", left);
  stage.classList.toggle("urgent", stage.dataset.scene === "playing" && left <= 10);
}

// A projector must not fall asleep. A browser may say no, and forgets while hidden.
const stayAwake = () => navigator.wakeLock?.request().catch(() => {});

document.addEventListener("visibilitychange", stayAwake);
stayAwake();
listen();
setInterval(tick, 100);
