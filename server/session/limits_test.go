package session_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/access"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/session"
)

func withoutRate(c *server.Config) { c.Limits.Rate = 0 }

func TestLongLineIsDroppedAndPlayGoesOn(t *testing.T) {
	EachTransport(t, func(t *testing.T, connect Transport) {
		c := connect.Lobby(t, Start(t), HomeAddress)
		longest := strings.Repeat(" ", console.MaxLine-1) + "1"
		c.Send("classic --secrets 7\n" + longest + "\n7" + longest + "\n7")
		c.Expect(`higher\s+Your guess\? \s*That line is too long.*\s+Your guess\? You got it right in 2 guesses`)
	})
}

func TestGameEndsAfterTooManyGuesses(t *testing.T) {
	EachTransport(t, func(t *testing.T, connect Transport) {
		c := connect.Lobby(t, Start(t, withoutRate), HomeAddress)
		Contains(t, c.Do("classic\n"+strings.Repeat("0\n", game.MaxGuesses)+"no"), "10000 guesses, the most that a game allows")
		if stats := ClassicStats(t, c.Do("stats --json")); stats.Abandoned != 1 || stats.Games != 0 {
			t.Errorf("stats: %+v", stats)
		}
	})
}

func TestClientThatDoesNotReadIsDisconnected(t *testing.T) {
	EachTransport(t, func(t *testing.T, connect Transport) {
		node := Start(t, func(c *server.Config) { c.Limits.Stall, c.Limits.Rate = time.Second, 0 })
		player, deaf := connect.Lobby(t, node, HomeAddress), connect(t, node, HomeAddress)
		Flood(20, Sending(deaf, strings.Repeat("help\n", 1000)))
		player.PlayClassic(1)
		AwaitRefusals(t, node, "unread_output", 1)
		TalkOver(t, deaf).ExpectEnd()
	})
}

func TestHourlyQuotas(t *testing.T) {
	EachTransport(t, func(t *testing.T, connect Transport) {
		OnBothDatabases(t, func(t *testing.T, db string) {
			node := Start(t, func(c *server.Config) {
				c.DB, c.Limits.Quotas = db, access.Quotas{access.NewPlayers: 1, access.Renames: 1, access.StoredGames: 1, access.NewRooms: 1, access.RoomEvents: 1}
			})
			for i, source := range []string{HomeAddress, OtherAddress} {
				c := connect.Lobby(t, node, source)
				Contains(t, c.Do(fmt.Sprint("name ada", i)), "Passcode:")
				c.PlayClassic(2)
				Contains(t, c.Output(), "that game was practice")
				if stats := ClassicStats(t, c.Do("stats --json")); stats.Games != 1 {
					t.Errorf("stats: %+v", stats)
				}
				Contains(t, c.Do(fmt.Sprint("rename bea", i))+c.Do("rename cy"), "You are now bea", "renamed too often")
				Contains(t, c.Do("host"), "Your room's code")
				Contains(t, c.Do("host"), "too many rooms")
				Contains(t, c.Do("room lock"), "Done")
				Contains(t, c.Do("room unlock"), "hour")
				Contains(t, connect.Lobby(t, node, source).Do("name bob"), "too many new players")
			}
			newcomer := node.SSHLobby(t, NewLogin(t, "eve"))
			Contains(t, newcomer.Do("whoami"), "too many new players")
			newcomer.PlayClassic(1)
		})
	})
}

func TestQuotaOnTheLog(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.Quotas = access.Quotas{access.LogEvents: 5} })
	Contains(t, node.Run(t, Login{}, "classic --max 1", strings.Repeat("1 y ", 100)).Stdout, "total games   = 100")
	if games := Events[struct{}](t, node.Log, "game"); len(games) != 4 {
		t.Errorf("%d games were logged", len(games))
	}
}

func TestLimitOnOpenRooms(t *testing.T) {
	EachTransport(t, func(t *testing.T, connect Transport) {
		c := connect.Lobby(t, Start(t), HomeAddress)
		c.Do("name ada")
		for range 5 {
			Contains(t, c.Do("host"), "Your room's code")
		}
		Contains(t, c.Do("host"), "5 open rooms")
		c.Do("room end")
		Contains(t, c.Do("host"), "Your room's code")
	})
}

func TestIdleLimitSparesRoomsAndWatchers(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		service := NewService(t)
		host := Connect(t, service)
		host.Do("name host")
		code := Decode[struct{ Code string }](t, host.Do("host --json")).Code
		host.Send("join " + code)
		host.Expect("host> ")
		var patient []*Client
		for _, lines := range []string{"watch " + code, "name ada\njoin " + code} {
			c := Connect(t, service)
			c.Send(lines)
			c.Expect("Guess tournament")
			patient = append(patient, c)
		}
		idler := Connect(t, service)
		idler.Send("classic")
		time.Sleep(server.DefaultLimits.Idle)
		Contains(t, idler.ExpectEnd(), console.ErrIdle.Goodbye)
		synctest.Wait()
		page := httptest.NewRecorder()
		service.Metrics.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		Contains(t, page.Body.String(), `guess_refusals_total{reason="idle"} 1`)
		host.Send("start")
		for _, c := range patient {
			c.Expect("Round 1 of 10")
		}
	})
}

func TestRateSlowsAndDropsNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := Connect(t, NewService(t))
		began, words := time.Now(), session.Burst+server.DefaultLimits.Rate
		c.Send("classic --secrets 7\n" + strings.Repeat("1 1\n", words/2) + "7")
		c.Expect(fmt.Sprintf("You got it right in %d guesses", words+1))
		if took := time.Since(began); took < time.Second || took > 1100*time.Millisecond {
			t.Errorf("a second's words past the burst took %v", took)
		}
	})
}

func TestEachTransportHasTheRateLimit(t *testing.T) {
	EachTransport(t, func(t *testing.T, connect Transport) {
		node := Start(t, func(c *server.Config) { c.Limits.Rate = 1 })
		connect.Lobby(t, node, HomeAddress).Send("classic --secrets 7\n" + strings.Repeat("1\n", session.Burst+100))
		AwaitRefusals(t, node, "rate", 1)
	})
}

func TestWrongPasscodesSlowOnlyTheAsker(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var log Buffer
		service := NewService(t, func(c *server.Config) { c.Log = zerolog.New(&log) })
		owner, guesser := Connect(t, service), Connect(t, service)
		passcode, began := CodeIn(t, owner.Do("name ada")), time.Now()
		for range 2 {
			Contains(t, guesser.Do("login ada\nAAAA-BBBB-CCCC"), "not the passcode")
		}
		Contains(t, owner.Do("login ada\n"+passcode), "Welcome back")
		if took := time.Since(began); took < 1500*time.Millisecond || took > 1600*time.Millisecond {
			t.Errorf("two wrong passcodes and a right one took %v", took)
		}
		Contains(t, log.String(), "wrong code")
		if strings.Contains(log.String(), "AAAA") || strings.Contains(log.String(), passcode) {
			t.Errorf("a passcode is in the log:\n%s", &log)
		}
	})
}

func TestMain(m *testing.M) { Main(m) }
