// A transcript and an input line over a WebSocket. The game is all on the server.

import { announceLogin, onLoginElsewhere } from "./logins.js";

const [log, form, line, send, keys, quit, again, status, roomLink] =
  ["transcript", "ask", "line", "send", "keys", "quit", "again", "status", "room"].map(id => document.getElementById(id));
const longestSilence = 25_000; // the server speaks every 10 s
const stallNotice = 2000;
const doubleTap = 500;
const keptLines = 2000;

// The transcript.

const element = (tag, textContent = "") => Object.assign(document.createElement(tag), { textContent });
const scrollToEnd = () => (log.scrollTop = log.scrollHeight);
let unfinished = log.appendChild(element("p"));

function print(text) {
  for (const piece of text.split(/([\r\n])/)) {
    if (piece === "\r") unfinished.replaceChildren();
    else if (piece === "\n") unfinished = log.appendChild(element("p"));
    else unfinished.append(piece);
  }
  while (log.childElementCount > keptLines) log.firstElementChild.remove();
  scrollToEnd();
}

function clear() {
  unfinished.replaceChildren();
  log.replaceChildren(unfinished);
}

// The login is the cookie that all pages share, and the room is in the URL.

let state = { token: "", room: "", numeric: false, secret: false };
let unsavedToken = "";

onLoginElsewhere(() => location.replace(location.pathname));

// Posts go one at a time, so that a slow login cannot undo the logout after it.
let lastPost = Promise.resolve();

// post changes the login, and tells the other tabs. It reports whether that worked.
async function post(fields) {
  const request = { method: "POST", body: new URLSearchParams(fields), redirect: "manual", keepalive: true };
  lastPost = lastPost.then(() => fetch("/me", request)).catch(() => {});
  const reply = await lastPost;
  if (!reply || reply.status >= 400) return false;
  announceLogin();
  return true;
}

function setRoom(code) {
  history.replaceState(null, "", code ? "?room=" + code : location.pathname);
  Object.assign(roomLink, { hidden: !code, textContent: code, href: "/rooms/" + code, ariaLabel: "Standings of room " + code });
}

function take(next) {
  // A new token means another player or passcode, so nothing of the old may stay.
  const newToken = next.token !== "" && next.token !== state.token;
  const someoneElse = newToken && next.token !== unsavedToken;
  if (someoneElse) clear();
  if (newToken) {
    unsavedToken = next.token;
    post({ do: "adopt", token: next.token }).then(saved => saved && unsavedToken === next.token && (unsavedToken = ""));
  }
  // Until there is a seat, the URL keeps the room that was asked for.
  if (next.room || state.room || someoneElse) setRoom(next.room);
  // Half a guess must not reach the next round, nor half a passcode the screen.
  if (state.secret !== next.secret || (next.room && state.numeric !== next.numeric)) line.value = "";
  state = next;
  line.type = state.secret ? "password" : "text";
  line.autocomplete = state.secret ? "one-time-code" : "off"; // no browser offers to save that
  keys.hidden = !state.numeric;
  useNumberPad(state.numeric);
}

function useNumberPad(numeric) {
  line.inputMode = numeric ? "numeric" : "text";
  Object.assign(keys, numeric ? { textContent: "abc", ariaLabel: "Type letters" } : { textContent: "123", ariaLabel: "Type numbers" });
}

// The connection.

let socket, timer, stalled, heardAt, failures = 0;
let back = performance.getEntriesByType("navigation")[0]?.type === "reload";

function connect() {
  hangUp("Connecting…");
  [form.hidden, again.hidden] = [false, true];
  const decoder = new TextDecoder();
  socket = new WebSocket(location.origin.replace("http", "ws") + "/play/socket");
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    socket.send(JSON.stringify({ token: unsavedToken, room: new URLSearchParams(location.search).get("room") ?? "", back }));
    back = true;
    state.token = state.room = status.textContent = "";
    send.disabled = false;
    if (log.childElementCount > 1) print("\r\n");
  };
  socket.onmessage = ({ data }) => {
    expectMore();
    stalled = clearTimeout(stalled);
    status.textContent = "";
    if (typeof data === "string") {
      failures = 0;
      take(JSON.parse(data));
    } else if (data.byteLength > 0) {
      print(decoder.decode(data, { stream: true }));
      line.ariaLabel = unfinished.textContent.trim() || "Your answer";
    }
  };
  socket.onclose = ({ code, reason }) => (code === 1000 ? end(reason) : reconnect());
  expectMore();
}

function expectMore() {
  heardAt = Date.now();
  clearTimeout(timer);
  timer = setTimeout(reconnect, longestSilence);
}

function hangUp(message) {
  if (message && !send.disabled) {
    print("\r\nThe connection was lost, and with it any line that has no answer above. " +
      (state.room ? "Your seat is kept.\n" : "A game under way has ended, but a daily can be resumed.\n"));
  }
  clearTimeout(timer);
  stalled = clearTimeout(stalled);
  if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close();
  socket = null;
  send.disabled = true;
  status.textContent = message;
}

function reconnect() {
  hangUp("Reconnecting…");
  timer = setTimeout(connect, Math.min(250 * 2 ** failures++, 4000) * (0.5 + Math.random()));
}

// The session was ended on purpose, by the player or the server.
async function end(reason) {
  hangUp("");
  back = false;
  [form.hidden, again.hidden] = [true, false];
  again.focus();
  if (reason !== "quit") return;
  clear();
  setRoom("");
  unsavedToken = "";
  print(await post({ do: "leave" }) ? "Goodbye! Nobody is logged in here now.\n" : "Goodbye! Logging out failed: connect again, and type logout.\n");
}

// A locked phone's timers stand still, and its socket may have died unnoticed.
function wake() {
  if (!document.hidden && again.hidden && (!socket || Date.now() - heardAt > longestSilence / 2)) connect();
}

function say(text) {
  socket.send(text);
  unfinished.append(element("kbd", state.secret ? "•".repeat(Math.min(text.length, 14)) : text));
  print("\n");
  if (text.trim()) stalled ??= setTimeout(() => (status.textContent = "No answer yet…"), stallNotice);
  line.value = "";
  line.focus();
}

let sentAt = -Infinity;

form.onsubmit = event => {
  event.preventDefault();
  // An empty line starts a game, so the second half of a double tap must not send one.
  if (send.disabled || (!line.value && performance.now() - sentAt < doubleTap)) return;
  sentAt = performance.now();
  say(line.value);
};
quit.onclick = () => end("quit");
again.onclick = () => {
  connect();
  line.focus();
};
keys.onclick = () => {
  line.blur(); // some phones change the keyboard only with the focus
  useNumberPad(line.inputMode !== "numeric");
  line.focus();
};
// A tap on a button must not put the keyboard away.
for (const button of [send, keys, quit]) button.onmousedown = event => event.preventDefault();

// iOS lays its keyboard over the page, and tells only the visual viewport.
visualViewport.onresize = visualViewport.onscroll = () => {
  if (visualViewport.scale > 1) return;
  document.body.style.setProperty("--height", visualViewport.height + "px");
  document.body.style.setProperty("--top", visualViewport.offsetTop + "px");
  scrollToEnd();
};

addEventListener("online", wake);
document.addEventListener("visibilitychange", wake);
if (back) print("The reload has ended any game under way. A daily can be resumed, and a seat is kept.\n");
connect();
