// Keeps a page up to date. The server renders all of it; this patches that in,
// follows the event stream that #live names, and runs the clock between events.

export const find = selector => document.querySelector(selector);
export const parse = html => new DOMParser().parseFromString(html, "text/html");

// Two nodes are the same if their tag, id and first class are.
const identity = node => node.nodeName + node.getAttribute?.("id") + node.classList?.[0];

// Patching in place keeps the focus and what has been typed.
function patch(old, next) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const chosen = old.selectedOptions?.[0]; // a new first option would arrive selected
  const rest = [...old.childNodes];
  for (const child of [...next.childNodes]) {
    const candidates = child.nodeType === Node.ELEMENT_NODE ? rest : rest.slice(0, 1);
    const match = candidates.findIndex(node => identity(node) === identity(child));
    if (match < 0) {
      old.insertBefore(child, rest[0] ?? null);
      continue;
    }
    for (const gone of rest.splice(0, match)) gone.remove();
    patch(rest.shift(), child);
  }
  for (const gone of rest) gone.remove();
  if (chosen) chosen.selected = true;
}

// show patches in a newer rendering of an element. A reply and an event can
// overtake each other, so one with a lower data-version is dropped.
export function show(old, next, millisLeft) {
  const version = root => Number(root.querySelector("[data-version]")?.dataset.version);
  if (version(next) < version(old)) return;
  document.dispatchEvent(new CustomEvent("showing", { detail: next }));
  patch(old, next);
  setClock(millisLeft);
  const news = [...document.querySelectorAll(".say")].map(part => part.textContent).join(" ");
  if (find("#spoken").textContent !== news) find("#spoken").textContent = news;
  if (streamPath() !== following) listen();
  document.dispatchEvent(new Event("shown"));
}

// The clock.

let clock; // the milliseconds that were left, and when

function setClock(left = find(".clock")?.dataset.left) {
  clock = { left: Number(left), at: performance.now() };
  tick();
}

function tick() {
  const face = find(".clock");
  if (!face || Number.isNaN(clock.left)) return;
  const passed = "running" in face.dataset ? performance.now() - clock.at : 0;
  const left = Math.max(clock.left - passed, 0) / 1000;
  find("#seconds").textContent = Math.ceil(left);
  find("progress")?.setAttribute("value", left);
  face.classList.toggle("urgent", left <= 10);
}

// The stream. EventSource gives up for good at a proxy's error page, and never
// notices a connection that has silently died, so the retrying is done here.

let events, following, retry, failures = 0;

// A browser has six connections to a host, so a hidden tab gives its own back.
const streamPath = () => (document.hidden || find("[data-last]") ? undefined : find("#live")?.dataset.events);

export function listen() {
  clearTimeout(retry);
  events?.close();
  following = streamPath();
  if (!following) {
    find("#offline").textContent = "";
    return;
  }
  const longestSilence = find("#live").dataset.silence ?? 6000;
  events = new EventSource(following);
  events.onerror = () => retryIn(0);
  events.onmessage = ({ data }) => {
    const [left, html] = data.split("\n");
    find("#offline").textContent = "";
    failures = 0;
    retryIn(longestSilence);
    if (!html) return setClock(left);
    const next = find("#live").cloneNode();
    next.innerHTML = html;
    const scene = root => root.querySelector("[data-scene]")?.dataset.scene;
    if (scene(next) !== scene(find("#live"))) find("main > .notice")?.remove(); // it was about the last one
    show(find("#live"), next, left);
  };
  retryIn(longestSilence);
  navigator.wakeLock?.request().catch(() => {}); // a browser may say no
}

function retryIn(delay) {
  clearTimeout(retry);
  retry = setTimeout(() => {
    events.close();
    find("#offline").textContent = "Reconnecting…";
    retry = setTimeout(listen, Math.min(250 * 2 ** failures++, 3000) * (0.5 + Math.random()));
  }, delay);
}

document.addEventListener("visibilitychange", listen);
addEventListener("online", listen);
setInterval(tick, 100);
setClock();
listen();
