// Sends forms without leaving the page, and works the number pad. Every form
// works without this, and is safe to send twice.

import { find, listen, parse, show } from "./live.js";
import { announceLogin, onLoginElsewhere } from "./logins.js";

const stallNotice = 2000;
const doubleTap = 400;

let sending = false;
let calmAt = 0; // until then, a tap is the second half of a double tap

document.addEventListener("submit", async event => {
  const form = event.target;
  if (form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  const typed = form.querySelector("#guess, input[required]");
  if (sending || (typed ? !typed.value : performance.now() < calmAt)) return;
  sending = true;
  calmAt = performance.now() + doubleTap;
  form.ariaBusy = true;
  const { reply, html } = await deliver(form.action, new URLSearchParams(new FormData(form, event.submitter)));
  sending = false;
  form.ariaBusy = null;
  take(reply, html);
  if (form.matches(".ask")) form.reset();
  aim();
});

// deliver sends a form until it is answered, waiting a little longer each time.
async function deliver(url, body) {
  const stalled = setTimeout(() => (find("#stalled").textContent = "No answer yet. Still trying…"), stallNotice);
  for (let attempt = 1; ; attempt++) {
    try {
      const signal = AbortSignal.timeout(Math.min(1000 + 2000 * attempt, 10_000));
      const reply = await fetch(url, { method: "POST", body, signal, headers: { "Guess-Script": "1" } });
      const html = await reply.text();
      if (reply.status < 500) {
        clearTimeout(stalled);
        find("#stalled").textContent = "";
        if (attempt > 1) listen(); // the stream has probably died too
        return { reply, html };
      }
    } catch { /* no network: try again */ }
    await new Promise(resolve => setTimeout(resolve, Math.min(250 * attempt, 2000)));
  }
}

function take(reply, html) {
  const next = parse(html);
  const who = root => root.querySelector("#me")?.href;
  if (who(next) !== who(document)) announceLogin();
  if (reply.redirected && new URL(reply.url).pathname !== location.pathname) return location.assign(reply.url);
  if (!next.querySelector("#page")) return location.reload(); // not a page of ours
  if (new URL(reply.url).pathname === location.pathname) history.replaceState(null, "", reply.url);
  document.title = next.title;
  show(find("#page"), next.querySelector("#page"));
}

onLoginElsewhere(() => location.reload());

// A new scene takes the focus, and nothing that was meant for the last one.

const currentScene = () => find("[data-scene]")?.dataset.scene;
let scene = currentScene();

document.addEventListener("shown", () => {
  const moved = scene !== currentScene();
  scene = currentScene();
  if (moved) {
    calmAt = performance.now() + doubleTap;
    find(".ask")?.reset();
    scrollTo(0, 0);
  }
  if (moved || document.activeElement === document.body) (find("[autofocus]") ?? find("main")).focus({ preventScroll: true });
  aim();
});

// The pad stands in for a phone's own keyboard.

const hideKeyboard = root => root.querySelector("#guess")?.setAttribute("inputmode", "none");
document.addEventListener("showing", ({ detail }) => hideKeyboard(detail));
hideKeyboard(document);

// aim marks the typed number on the range bar.
function aim() {
  const mark = find("#aim");
  if (!mark) return;
  const { low, size } = mark.dataset;
  const share = (Number(find("#guess")?.value || NaN) - low + 0.5) / size;
  mark.setAttribute("x", share > 0 && share < 1 ? `${100 * share}%` : "-200%");
}

document.addEventListener("input", aim);
document.addEventListener("mousedown", event => event.target.closest(".pad") && event.preventDefault()); // keeps the focus

document.addEventListener("click", event => {
  if (event.target.closest(".screen a") && performance.now() < calmAt) event.preventDefault();
  const button = event.target.closest("button");
  const { key, copy } = button?.dataset ?? {};
  if (key && !sending) {
    const field = find("#guess");
    field.value = key === "erase" ? field.value.slice(0, -1) : (field.value + key).slice(0, field.maxLength);
    aim();
  } else if (copy) {
    share(button, find(copy));
  }
});

// navigator.clipboard needs TLS, which a club's laptop does not have.
function share(button, text) {
  if ("share" in button.dataset && navigator.share) return navigator.share({ text: text.textContent }).catch(() => {});
  getSelection().selectAllChildren(text);
  if (document.execCommand("copy")) find("#spoken").textContent = button.textContent = "Copied";
}
