package web_test

import (
	"context"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"guess.example.org/guess/game"
	. "guess.example.org/guess/server/servertest"
)

// chromium is started by the first test that needs it, and serves them all.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop context.CancelFunc
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

func startChromium(t *testing.T) context.Context {
	t.Helper()
	path := Need(t, "chromium")
	chromium.once.Do(func() {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.IgnoreCertErrors,
			chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("force-prefers-reduced-motion", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(Patience))
		var allocator context.Context
		allocator, chromium.stop = chromedp.NewExecAllocator(context.Background(), options...)
		chromium.ctx, _ = chromedp.NewContext(allocator) // it ends with the allocator
		chromium.err = chromedp.Do(chromium.ctx)
	})
	Must(t, chromium.err)
	return chromium.ctx
}

// A tab is a page in Chromium. An uncaught error or a breach of the content
// security policy in it fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

var (
	phoneScreen = chromedp.EmulateViewport(320, 568, chromedp.EmulateMobile, chromedp.EmulateTouch)
	wallScreen  = chromedp.EmulateViewport(1024, 768)
)

// openDevice opens a tab with cookies of its own.
func openDevice(t *testing.T, address string, screen chromedp.Action[chromedp.Void]) tab {
	t.Helper()
	return tab{t, startChromium(t)}.open(address, screen, chromedp.WithNewBrowserContext())
}

// open opens another tab on the same device.
func (p tab) open(address string, screen chromedp.Action[chromedp.Void], options ...chromedp.ContextOption) tab {
	t := p.t
	t.Helper()
	ctx, closeTab := chromedp.NewContext(p.ctx, append(options, chromedp.WithNewWindow(true))...)
	Must(t, chromedp.Do(ctx))
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err == nil && (message.IsException() || strings.Contains(message.Text, "Content Security Policy")) {
				t.Error(message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-heard
	})
	opened := tab{t, ctx}
	opened.do(screen, chromedp.Navigate(address))
	return opened
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, Patience)
	defer cancel()
	Must(p.t, chromedp.Do(ctx, steps...))
}

func (p tab) value(expression string) string {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	Must(p.t, err)
	return value
}

// until waits for an expression to come true, across any reload, and returns it as text.
func (p tab) until(expression string) (value string) {
	p.t.Helper()
	holds := chromedp.Evaluate[string](`new Promise(done => {
		const look = tries => {
			const value = `+expression+`;
			value || !tries ? done(String(value || "")) : setTimeout(look, 20, tries - 1);
		};
		look(100);
	}).catch(() => "")`, chromedp.EvalAwaitPromise)
	failed := true
	defer func() {
		if failed {
			p.t.Log("the page shows:\n" + p.text())
		}
	}()
	Eventually(p.t, expression, func() bool {
		value, _ = chromedp.Run(p.ctx, holds) // a reload cuts it short
		return value != ""
	})
	failed = false
	return value
}

func (p tab) text() string { return p.value("document.body.innerText") }

// layoutFaults lists what no screen may have.
const layoutFaults = `[
	document.documentElement.scrollWidth > visualViewport.width * visualViewport.scale + 1 && "it scrolls sideways",
	...[...document.querySelectorAll("body *")].filter(e => e.checkVisibility()).map(e =>
		[...e.childNodes].some(n => n.data?.trim()) && parseFloat(getComputedStyle(e).fontSize) < 14 ? "small text: " + e.outerHTML :
		e.matches("input, select") && !e.ariaLabel && !e.labels.length && "no label: " + e.outerHTML),
].filter(Boolean).join("\n")`

// await returns the page's text once it has all the parts, and checks its layout.
func (p tab) await(parts ...string) string {
	p.t.Helper()
	conditions := []string{`document.readyState === "complete"`}
	for _, part := range parts {
		conditions = append(conditions, `document.body.innerText.includes(`+strconv.Quote(part)+`)`)
	}
	// One look takes in both, since the page may be reloaded between two.
	faults, text, _ := strings.Cut(p.until(strings.Join(conditions, " && ")+" && "+layoutFaults+` + "\f" + document.body.innerText`), "\f")
	WantText(p.t, faults, "")
	return text
}

// press presses the button or link with a label, by keyboard.
func (p tab) press(label string) {
	p.t.Helper()
	control := `[...document.querySelectorAll("button, a")].find(e => e.innerText.startsWith(` + strconv.Quote(label) + `))`
	p.until(`document.readyState === "complete" && !document.querySelector("[aria-busy]") && ` + control)
	// The page's clock moves on, or it would take this for a double tap.
	p.value(`(now => performance.now = () => now() + 500)(performance.now.bind(performance)), ` + control + ".focus()")
	p.keys("\r")
}

// keys types wherever the focus is.
func (p tab) keys(text string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(text))
}

// fill types into a field.
func (p tab) fill(name, text string) {
	p.t.Helper()
	p.value(`document.querySelector("[name=` + name + `]").select()`)
	p.keys(text)
}

const turnField = `document.querySelector(".ask")?.turn.value`

// guess types a guess, and returns the hint.
func (p tab) guess(number int) game.Hint {
	p.t.Helper()
	p.until(`document.activeElement.id === "guess"`)
	turn := p.value(turnField)
	p.keys(strconv.Itoa(number) + "\r")
	p.until(turnField + ` !== "` + turn + `" && !document.querySelector("[aria-busy]")`)
	hint, _ := game.ParseHint(p.value(`document.querySelector(".ask") ? spoken.textContent.match(/(Higher|Lower) than/)[1] : "correct"`))
	return hint
}

// halve plays a game to its end.
func (p tab) halve(left game.Span) {
	p.t.Helper()
	for hint := game.Higher; hint != game.Correct; {
		hint = p.guess(left.Median())
		left = left.After(left.Median(), hint)
	}
}

// answer waits for a prompt of /terminal, and types at it.
func (p tab) answer(prompt, line string) {
	p.t.Helper()
	p.awaitPrompt(prompt)
	p.do(chromedp.SendKeys("#line", line+"\r"))
}

func (p tab) awaitPrompt(prompt string) {
	p.t.Helper()
	p.until(`!send.disabled && transcript.lastChild.textContent === ` + strconv.Quote(prompt))
}
