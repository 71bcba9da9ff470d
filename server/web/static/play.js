// A transcript and an input line over a WebSocket. The game is all on the server.

import * as transcript from "./transcript.js";

const [form, line, send, keys, quit, again, status, roomLink] =
  ["ask", "line", "send", "keys", "quit", "again", "status", "room"].map(id => document.getElementById(id));
const tokenKey = "guess-token";
const longestSilence = 25_000; // the server speaks every 10 s

// What is remembered: the token in storage, and the room in the URL.

let state = { token: storedToken(), room: "", numeric: false, secret: false };

// A browser may forbid storage. It then remembers only while the page is open.
function storedToken() {
  try { return localStorage.getItem(tokenKey) ?? ""; } catch { return ""; }
}

function storeToken(token) {
  try { localStorage.setItem(tokenKey, token); } catch { /* as above */ }
}

function setRoom(code) {
  history.replaceState(null, "", code ? "?room=" + code : location.pathname);
  Object.assign(roomLink, { hidden: !code, textContent: code, href: "/rooms/" + code, ariaLabel: "Standings of room " + code });
}

function take(next) {
  // A new token means another player or passcode, so nothing of the old may stay.
  const someoneElse = state.token !== "" && next.token !== state.token;
  if (someoneElse) transcript.clear();
  if (next.token !== state.token) storeToken(next.token);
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

// Another tab has logged in or out, so this one starts afresh.
function followStorage() {
  if (storedToken() === state.token) return;
  state.token = storedToken();
  transcript.clear();
  setRoom("");
  connect();
}

// The connection.

let socket, timer, heardAt, failures = 0;

function connect() {
  hangUp("Connecting…");
  [form.hidden, again.hidden] = [false, true];
  const decoder = new TextDecoder();
  socket = new WebSocket(location.origin.replace("http", "ws") + "/play/socket");
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    socket.send(JSON.stringify({ token: state.token, room: new URLSearchParams(location.search).get("room") ?? "" }));
    state.room = status.textContent = "";
    send.disabled = quit.disabled = false;
    if (!transcript.isEmpty()) transcript.print("\r\n");
  };
  socket.onmessage = ({ data }) => {
    expectMore();
    if (typeof data === "string") {
      failures = 0;
      take(JSON.parse(data));
    } else if (data.byteLength > 0) {
      transcript.print(decoder.decode(data, { stream: true }));
      line.ariaLabel = transcript.prompt() || "Your answer";
    }
  };
  socket.onclose = ({ code }) => (code === 1000 ? end() : reconnect());
  expectMore();
}

function expectMore() {
  heardAt = Date.now();
  clearTimeout(timer);
  timer = setTimeout(reconnect, longestSilence);
}

function hangUp(message) {
  clearTimeout(timer);
  if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close();
  socket = null;
  send.disabled = quit.disabled = true;
  status.textContent = message;
}

function reconnect() {
  hangUp("Reconnecting…");
  timer = setTimeout(connect, Math.min(250 * 2 ** failures++, 4000) * (0.5 + Math.random()));
}

// The session was ended on purpose, by the player or the server.
function end() {
  hangUp("");
  [form.hidden, again.hidden] = [true, false];
  again.focus();
}

// A locked phone's timers stand still, and its socket may have died unnoticed.
function wake() {
  if (!document.hidden && again.hidden && (!socket || Date.now() - heardAt > longestSilence / 2)) connect();
}

function say(text) {
  socket.send(text);
  transcript.echo(state.secret ? "•".repeat(Math.min(text.length, 14)) : text);
  line.value = "";
  line.focus();
}

form.onsubmit = event => {
  event.preventDefault();
  if (!send.disabled) say(line.value);
};
quit.onclick = () => say("quit");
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
  transcript.scrollToEnd();
};

addEventListener("storage", followStorage);
addEventListener("pageshow", followStorage);
addEventListener("online", wake);
document.addEventListener("visibilitychange", wake);
connect();
