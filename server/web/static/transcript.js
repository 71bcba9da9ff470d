// The transcript of a session: lines of plain text, laid out for a small screen.

const log = document.getElementById("transcript");
const keptLines = 2000;
const longestUnbroken = 14; // a longer cell of a table may wrap

const indentedLines = new WeakMap(); // of each block
let unfinished = log.appendChild(element("p"));

export function print(text) {
  const grown = new Set();
  for (const piece of text.split(/([\r\n])/)) {
    if (piece === "\r") unfinished.replaceChildren();
    else if (piece !== "\n") unfinished.append(piece);
    else if (/^[ *] /.test(unfinished.textContent)) grown.add(moveToBlock());
    else newLine();
  }
  grown.forEach(layOut);
  scrollToEnd();
}

export function echo(text) {
  unfinished.append(element("kbd", text));
  newLine();
  scrollToEnd();
}

export function clear() {
  unfinished.replaceChildren();
  log.replaceChildren(unfinished);
}

export const isEmpty = () => log.childElementCount === 1;
export const prompt = () => unfinished.textContent.trim();
export const scrollToEnd = () => (log.scrollTop = log.scrollHeight);

function newLine() {
  unfinished = log.appendChild(element("p"));
  if (log.childElementCount > keptLines) log.firstElementChild.remove();
}

function moveToBlock() {
  let block = unfinished.previousElementSibling;
  if (!indentedLines.has(block)) indentedLines.set((block = log.insertBefore(element("div"), unfinished)), []);
  indentedLines.get(block).push(unfinished.textContent);
  unfinished.replaceChildren();
  return block;
}

// Indented lines are made for 80 columns. Those with gaps become a table, whose
// long cells can wrap. The style sheet shrinks either kind to fit --columns.
function layOut(block) {
  const lines = indentedLines.get(block);
  const rows = lines.map(line => line.slice(2).trim().split(/ {2,}/));
  if (rows.some(cells => cells.length === 1)) {
    block.replaceChildren(...lines.map(line => element("p", line)));
    block.style.setProperty("--columns", longest(lines));
    return;
  }
  const columns = Array.from({ length: longest(rows) }, (_, i) => rows.map(cells => cells[i] ?? ""));
  const numeric = columns.map(cells => cells.length > 1 && cells.slice(1).every(cell => /^[-\d.]*$/.test(cell)));
  block.replaceChildren(element("table", ...rows.map((cells, r) => {
    const row = element("tr", ...cells.map((text, i) => {
      const cell = element("td", element("bdi", text));
      cell.classList.toggle("number", numeric[i]);
      cell.classList.toggle("long", text.length > longestUnbroken);
      return cell;
    }));
    if (!numeric[cells.length - 1]) row.lastChild.colSpan += columns.length - cells.length;
    row.classList.toggle("own", lines[r][0] === "*");
    return row;
  })));
  block.style.setProperty("--columns", columns.reduce((sum, cells) => sum + 1.5 + Math.min(longest(cells), longestUnbroken + 6), 0));
}

const longest = items => items.reduce((most, item) => Math.max(most, item.length), 0);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
