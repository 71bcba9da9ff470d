package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	. "guess.example.org/guess/server/servertest"
)

func TestTerminalSharesTheLoginAndForgetsIt(t *testing.T) {
	t.Parallel()
	node := Start(t)
	code, _ := hostRoom(t, node, "")
	terminal := openDevice(t, "http://"+node.Web+"/terminal?room="+code, phoneScreen)
	other := terminal.open("http://"+node.Web+"/", phoneScreen)
	terminal.answer("Your name? ", "ada")
	passcode := CodeIn(t, terminal.await("Passcode: "))
	other.await("Log out")
	wantForgotten := func() {
		t.Helper()
		other.await("Log in")
		WantAbsent(t, terminal.value("document.body.innerHTML + location + JSON.stringify(localStorage) + document.cookie"), passcode, code)
	}

	other.press("Log out")
	terminal.await("playing as a guest")
	wantForgotten()

	terminal.answer(Lobby, "login ada")
	terminal.awaitPrompt("Passcode for ada: ")
	WantText(t, terminal.value("line.type"), "password")
	terminal.answer("Passcode for ada: ", passcode)
	WantAbsent(t, terminal.await("Welcome back"), passcode)
	other.await("Log out")
	terminal.do(chromedp.Reload())
	terminal.await("ada")

	terminal.answer(Lobby, "passcode")
	passcode = CodeIn(t, terminal.await("Passcode: "))
	terminal.do(chromedp.Click("#quit"))
	terminal.await("Nobody is logged in", "Connect again")
	wantForgotten()
}

func TestTerminalSaysWhatALostConnectionEnded(t *testing.T) {
	t.Parallel()
	node := Start(t)
	relay := RelayTo(t, node.Web)
	terminal := openDevice(t, "http://"+relay.Address+"/terminal", phoneScreen)
	terminal.answer(Lobby, "classic")
	terminal.awaitPrompt("Your guess? ")
	WantText(t, terminal.value("line.inputMode"), "numeric")
	thaw := relay.Freeze()
	terminal.answer("Your guess? ", "50")
	terminal.await("No answer yet")
	relay.Disconnect()
	thaw()
	terminal.await("The connection was lost", "A game or a watch under way has ended")
	terminal.awaitPrompt(Lobby)
}
