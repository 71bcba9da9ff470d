package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"guess.example.org/guess/game"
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
	terminal.answer(Lobby, "classic") // Quit must log out from anywhere
	terminal.awaitPrompt("Your guess? ")
	terminal.do(chromedp.Click("#quit"))
	terminal.await("Nobody is logged in", "Connect again")
	wantForgotten()
}

func TestTerminalSaysWhatALostConnectionEnded(t *testing.T) {
	t.Parallel()
	node := Start(t)
	relay := RelayTo(t, node.Web)
	terminal := openDevice(t, "http://"+relay.Address+"/terminal", phoneScreen)
	terminal.awaitPrompt(Lobby)
	terminal.value(`line.value = "name ada", send.click(), send.click()`) // a double tap
	terminal.await("Passcode: ")
	terminal.answer(Lobby, "host")
	WantAbsent(t, terminal.await("Your room's code"), "Your guess")
	terminal.answer(Lobby, "classic")
	terminal.awaitPrompt("Your guess? ")
	WantText(t, terminal.value("line.inputMode"), "numeric")
	thaw := relay.Freeze()
	terminal.answer("Your guess? ", "50")
	terminal.await("No answer yet")
	relay.Disconnect()
	thaw()
	terminal.await("The connection was lost", "A game under way has ended")
	terminal.await("Waiting for the host to start") // who is back in their room
	terminal.do(chromedp.Reload())
	terminal.await("The reload has ended any game", "Waiting for the host to start")
}

func TestGameOverABadNetwork(t *testing.T) {
	t.Parallel()
	relay := RelayTo(t, Start(t).Web)
	phone := openDevice(t, "http://"+relay.Address+"/play", phoneScreen)
	phone.press("Classic")
	phone.await("Still possible: 1 to 100")

	thaw := relay.Freeze()
	defer thaw()
	phone.value(`document.querySelector('[data-key="0"]').click(), document.querySelector(".pad .primary").click()`)
	phone.await("No answer yet")
	relay.Disconnect()
	thaw()
	WantAbsent(t, phone.await("Higher than 0", "1 guess"), "No answer yet")
	relay.LoseAnswer("guess=101")
	phone.guess(101)
	phone.do(chromedp.Reload())
	phone.await("Lower than 101", "2 guesses")

	phone.halve(game.Span{Low: 1, High: 100})
	phone.await("Yes, it was", "Waste: 2.00")
	// The second half of a double tap comes just after the page has changed.
	phone.value(`document.querySelector("[data-scene]").dataset.scene = "", document.dispatchEvent(new Event("shown")), document.activeElement.click()`)
	WantText(t, phone.value(`document.querySelector("[aria-busy]") ?? document.activeElement.textContent`), "Play again")

	phone.press("Take a name")
	phone.await("New here")
	relay.LoseAnswer("do=name")
	phone.fill("name", "ada\r")
	passcode := CodeIn(t, phone.await("Your passcode", "Pick a game"))
	if !relay.Lost() {
		t.Fatal("no reply was lost")
	}
	phone.press("ada")
	phone.await(passcode, "Guesses in all")
	phone.press("Log out")
	WantAbsent(t, phone.await("Log in"), passcode)
}

func TestAHostsChoiceOutlastsAnArrival(t *testing.T) {
	t.Parallel()
	node := Start(t)
	host := openDevice(t, "http://"+node.Web+"/host", phoneScreen)
	host.fill("name", "hana\r")
	host.await("0 here")
	code := host.value(`new URLSearchParams(location.search).get("room")`)
	seatByTelnet(t, node, code, "bob")
	seatByTelnet(t, node, code, "cat")
	host.await("2 here")
	host.value(`document.querySelector("select").value = "cat"`)
	seatByTelnet(t, node, code, "abe")
	host.await("3 here")
	WantText(t, host.value(`document.querySelector("select").value`), "cat")
}

func TestNightOnAPhoneAndTheWall(t *testing.T) {
	t.Parallel()
	node := Start(t)
	code, control := hostRoom(t, node, "--rounds 2 --seconds 600 --break 300")
	relay := RelayTo(t, node.Web)
	phone := openDevice(t, "http://"+relay.Address+"/play?room="+code, phoneScreen)
	wall := phone.open("http://"+relay.Address+"/rooms/"+code, wallScreen)
	phone.fill("name", "ada\r")
	phone.await("You're in")
	wall.await("1 here", "Join room")
	control("lock")
	WantAbsent(t, wall.await("The room is locked"), "Join room", code)

	relay.Disconnect()
	control("start")
	control("next")
	phone.await("Round 1 of 2", "Your passcode")
	WantText(t, phone.value(`document.querySelector(".range").getBoundingClientRect().bottom <= guess.getBoundingClientRect().top`), "true")
	control("pause")
	phone.await("Paused until")
	phone.keys("50\r")
	phone.await("was not counted")
	control("resume")
	phone.until(`!document.querySelector(".notice")`)
	relay.LoseAnswer("do=guess")
	phone.halve(game.Span{Low: 1, High: 100})
	phone.await("You are 1st of 1", "This round: 0.00")
	wall.await("Round 1 goes to ada", "Free: 37 to 64")

	control("end")
	wall.await("Final standings", "Names digest")
	phone.await("More games")
	phone.do(chromedp.Reload())
	phone.await("You are 1st of 1", "More games")
}
