package hub_test

import (
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/players"
	. "guess.example.org/guess/server/servertest"
)

func TestAGuestsDailyFollowsANameButNeverALogin(t *testing.T) {
	withHub(t, func(t *testing.T, h testHub) {
		ada := h.guest()
		ada.win(2)
		ada.winDaily()
		if claim := ada.claim("ada"); claim.Games != 3 {
			t.Errorf("%d games came along", claim.Games)
		}
		ada.wantDaily(true)

		passcode := h.guest().claim("tom").Passcode
		tom := h.guest()
		tom.win(2)
		tom.winDaily()
		Must(t, tom.Login("TOM", passcode))
		tom.wantGames(game.ModeClassic, 0)
		tom.bring(2)
		tom.bring(0)
		tom.wantGames(game.ModeClassic, 2)
		tom.wantGames(game.ModeDaily, 0)
		tom.wantDaily(false)
	})
}

func TestOnlyThisConnectionsGamesLeaveASharedKey(t *testing.T) {
	withHub(t, func(_ *testing.T, h testHub) {
		other, tom := h.withKey("lab", "student"), h.withKey("lab", "student")
		other.win(1)
		tom.win(3)
		tom.winDaily()
		tom.claim("tom")
		tom.bring(4)
		tom.wantGames(game.ModeClassic, 3)
		tom.wantDaily(true)
		other.wantGames(game.ModeClassic, 1)
		other.wantDaily(false)
	})
}

func TestGamesNeverLeaveAKeyForALoginOrAPlayerWithAPasscode(t *testing.T) {
	withHub(t, func(t *testing.T, h testHub) {
		passcode := h.guest().claim("tom").Passcode
		lab := h.withKey("lab", "student")
		lab.win(1)
		Must(t, lab.Login("tom", passcode))
		lab.bring(0)

		ada := h.withKey("ada", "ada")
		ada.win(1)
		_, err := ada.Account().NewPasscode()
		Must(t, err)
		ada.claim("alias")
		ada.bring(0)
	})
}

func TestANewKeyKeepsTheNameThatItWasPromised(t *testing.T) {
	withHub(t, func(t *testing.T, h testHub) {
		h.withKey("a", "alice").claim("Alice")
		WantText(t, h.withKey("a", "alice").Name(), "Alice")

		h.withKey("lab", "student").claim("tom")
		WantText(t, h.withKey("lab", "student").Name(), "")
	})
}

func TestABrowsersGamesAsAGuestBelongToItsToken(t *testing.T) {
	withHub(t, func(_ *testing.T, h testHub) {
		first := h.request("")
		first.win(5)
		h.request("").wantGames(game.ModeClassic, 0)
		later := h.request(first.Token)
		later.claim("ada")
		h.request(later.Token).wantGames(game.ModeClassic, 5)
	})
}

func TestABrowserThatMissedItsPasscodeMayClaimAgain(t *testing.T) {
	withHub(t, func(t *testing.T, h testHub) {
		old := h.request("").Token
		missed := h.request(old).claim("ada")
		_, err := h.request("").Claim("ada")
		wantError(t, err, players.ErrNameTaken)

		again := h.request(old)
		seen := again.claim("ada")
		wantError(t, h.guest().Login("ada", missed.Passcode), players.ErrWrongPasscode)
		Must(t, h.guest().Login("ada", seen.Passcode))

		WantText(t, h.request(again.Token).Name(), "ada")
		_, err = h.request(old).Claim("ada") // the reply has arrived, so the old token is spent
		wantError(t, err, players.ErrNameTaken)
	})
}

func TestALoginThatEndsIsToldOnce(t *testing.T) {
	withHub(t, func(t *testing.T, h testHub) {
		ada := h.guest()
		passcode := ada.claim("ada").Passcode
		elsewhere, browser := h.guest(), h.request("")
		Must(t, elsewhere.Login("ada", passcode))
		_, err := ada.Account().NewPasscode()
		Must(t, err)
		Must(t, elsewhere.Refresh())
		if !elsewhere.Guest() || !elsewhere.LoginEnded() || elsewhere.LoginEnded() {
			t.Error("the old passcode's login goes on, or its end is not told exactly once")
		}
		Must(t, ada.Refresh())
		if ada.LoginEnded() {
			t.Error("the login that made the new passcode has ended")
		}

		browser.claim("bob")
		time.Sleep(players.LoginTime + time.Second)
		if late := h.request(browser.Token); !late.Guest() || !late.LoginEnded() {
			t.Error("an expired token still logs in, or is not told")
		}
	})
}

func TestLogoutEndsTheBrowsersOtherSessions(t *testing.T) {
	withHub(t, func(t *testing.T, h testHub) {
		page, otherBrowser := h.request(""), h.request("")
		Must(t, otherBrowser.Login("ada", page.claim("ada").Passcode))
		token := page.Token
		terminal := h.enter(hub.Credential{Browser: true, Token: token})
		otherTerminal := h.enter(hub.Credential{Browser: true, Token: otherBrowser.Token})
		page.Logout()
		WantText(t, terminal.ended, "logged out")
		WantText(t, otherTerminal.ended, "")
		WantText(t, h.request(token).Name(), "")
	})
}
