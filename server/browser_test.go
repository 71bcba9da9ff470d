package server_test

import (
	"context"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

// A tab is a page in Chromium. An uncaught error or a breach of the content
// security policy in it fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func startChromium(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(Need(t, "chromium")), chromedp.IgnoreCertErrors,
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(Patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	Must(t, chromedp.Do(browser))
	return browser
}

func openTab(browser context.Context, t *testing.T, address string, screen chromedp.Action[chromedp.Void]) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	p := tab{t, ctx}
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
	p.do(screen, chromedp.Navigate(address))
	return p
}

var (
	phoneScreen = chromedp.EmulateViewport(390, 760, chromedp.EmulateMobile, chromedp.EmulateTouch)
	wallScreen  = chromedp.EmulateViewport(1024, 768)
)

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

func (p tab) text() string { return p.value("document.body.innerText") }

// await returns the page's text once it has all the parts.
func (p tab) await(parts ...string) (text string) {
	p.t.Helper()
	for _, part := range parts {
		Eventually(p.t, "the page shows "+part, func() bool {
			text = p.text()
			return strings.Contains(text, part)
		})
	}
	return text
}

// answer waits for a prompt, and types at it.
func (p tab) answer(prompt, line string) {
	p.t.Helper()
	p.awaitPrompt(prompt)
	p.do(chromedp.SendKeys("#line", line), chromedp.Click("#send"))
}

func (p tab) awaitPrompt(prompt string) {
	p.t.Helper()
	Eventually(p.t, "the page asks "+prompt, func() bool {
		return p.value(`!send.disabled && transcript.lastChild.textContent`) == prompt
	})
}

// guess makes one guess, and returns the hint. That is empty after a hit.
func (p tab) guess(number int) (hint game.Hint) {
	p.t.Helper()
	p.answer("Your guess? ", strconv.Itoa(number))
	var reply string
	Eventually(p.t, "the guess is answered", func() bool {
		reply = p.value(`[...transcript.querySelectorAll("p:has(kbd)")].at(-1).nextSibling.textContent`)
		return reply != ""
	})
	if strings.HasPrefix(reply, "You got it right") {
		return ""
	}
	return game.Hint(reply)
}

func TestBrowserPlaysATournamentUnderTheProjector(t *testing.T) {
	t.Parallel()
	browser, node := startChromium(t), Start(t)
	code, control := webRoom(t, node, "--rounds 1 --seconds 600 --break 0")
	wall := openTab(browser, t, "http://"+node.Web+"/rooms/"+code, wallScreen)
	wall.await(scriptTitle, code, "0 here")
	wall.value(`window.loaded = "once"`)

	phone := openTab(browser, t, "http://"+node.Web+"/play?room="+code, phoneScreen)
	phone.answer("Your name? ", "山田")
	phone.answer("Press Enter once you have noted your passcode. ", "")
	phone.await(scriptTitle)
	bySSH, err := node.DialSSH(t, NewLogin(t, "linus"), "xterm", "join "+code)
	Must(t, err)
	byTelnet := webSeat(t, node, code, "ken")
	wall.await("3 here", "山田", "linus", "ken")

	control("start")
	wall.await("Round 1 of 1", "between 1 and 100", "0 of 3 done")
	clock := wall.value("seconds.textContent")
	Eventually(t, "the clock runs", func() bool { return wall.value("seconds.textContent") != clock })
	for _, c := range []*Client{bySSH, byTelnet} {
		_, err := c.Search(ClassicSpan, game.Span.Median)
		Must(t, err)
	}
	wall.await("2 of 3 done")

	wantText(t, string(phone.guess(0)), "higher") // never a hit, and it costs the gold
	phone.do(chromedp.Reload())
	phone.await("You play as 山田", "You guessed 0: higher")
	wantText(t, phone.value("line.inputMode"), "numeric")
	for left := ClassicSpan; ; {
		hint := phone.guess(left.Median())
		if hint == "" {
			break
		}
		left = left.After(left.Median(), hint)
	}
	phone.await("Your place: 3 of 3")
	wall.await("Final standings")
	Contains(t, wall.value(`document.querySelector(".podium").lastChild.innerText`), "山田", "1.00")
	wantText(t, wall.value("window.loaded"), "once")
	wantText(t, phone.value("document.documentElement.scrollWidth"), "390")
}

func TestBrowserForgetsAtLogout(t *testing.T) {
	t.Parallel()
	browser, node := startChromium(t), Start(t)
	code, _ := webRoom(t, node, "")
	first := openTab(browser, t, "http://"+node.Web+"/play?room="+code, wallScreen)
	first.answer("Your name? ", "ada")
	passcode := codeIn(t, first.await("Passcode: "))
	first.answer("Press Enter once you have noted your passcode. ", "quit")
	token := first.value(`localStorage["guess-token"]`)
	second := openTab(browser, t, "http://"+node.Web+"/play", wallScreen)
	second.await("You are ada")

	second.answer(Lobby, "logout")
	for _, p := range []tab{first, second} {
		p.await("a guest")
		wantAbsent(t, p.value("document.body.innerHTML + location + JSON.stringify(localStorage) + document.cookie"), passcode, token, code)
	}
	second.do(chromedp.Reload())
	second.await("playing as a guest")

	second.answer(Lobby, "login ada")
	second.awaitPrompt("Passcode for ada: ")
	wantText(t, second.value("line.type"), "password")
	second.answer("Passcode for ada: ", passcode+"X")
	wantAbsent(t, second.await("not the passcode"), passcode)

	second.do(chromedp.Click("#quit"))
	second.await("Goodbye!", "Connect again")
}

func TestBrowserOutlastsARestartBehindATLSProxy(t *testing.T) {
	t.Parallel()
	browser, proxy := startChromium(t), httptest.NewUnstartedServer(nil)
	t.Cleanup(proxy.Close)
	site := "https://" + proxy.Listener.Addr().String()
	behindProxy := func(c *server.Config) { c.WebURL = site }
	node := Start(t, behindProxy, trustLoopbackForWeb)
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: node.Web}) // which also rewrites Host
		r.SetXForwarded()
	}}
	proxy.StartTLS()

	code, _ := webRoom(t, node, "")
	wall := openTab(browser, t, site+"/rooms/"+code, wallScreen)
	phone := openTab(browser, t, site+"/play?room="+code, phoneScreen)
	phone.answer("Your name? ", "ada")
	wall.await("1 here")
	wall.value(`window.loaded = "once"`)
	t.Run("QR code", func(t *testing.T) {
		zbarimg, path := Need(t, "zbarimg"), filepath.Join(t.TempDir(), "wall.png")
		picture, err := chromedp.Run(wall.ctx, chromedp.CaptureScreenshot())
		Must(t, err)
		Must(t, os.WriteFile(path, picture, 0o600))
		link, err := exec.Command(zbarimg, "--quiet", "--raw", "-Sdisable", "-Sqrcode.enable", path).Output()
		Must(t, err)
		wantText(t, string(link), site+"/play?room="+code+"\n")
	})

	node.Stop()
	wall.await("Reconnecting")
	phone.await("shutting down")
	again := Start(t, behindProxy, trustLoopbackForWeb, func(c *server.Config) { c.Data, c.Web = node.Data, server.Address(node.Web) })
	webSeat(t, again, code, "ken")
	wantAbsent(t, wall.await("2 here"), "Reconnecting")
	wantText(t, wall.value("window.loaded"), "once")
	phone.await("You play as ada", "ken")
}
