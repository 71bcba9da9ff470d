package results_test

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/results"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

func TestMain(m *testing.M) { Main(m) }

// A career is a player's classic games. In each the secret is the last number,
// and a game that begins with 0 was left before that guess.
type career struct {
	name  string
	games [][]int
}

var theLogsGames = [][]int{{20, 40, 60, 80, 100, 90, 88, 86}, {20, 40, 60, 80, 82, 84, 86, 88, 90, 92, 94, 93}, {20, 40, 60, 58, 56}}

func repeated(times int, guesses ...int) (games [][]int) {
	for range times {
		games = append(games, guesses)
	}
	return games
}

// startWithCareers starts a server that has these players, and returns their logins.
func startWithCareers(t *testing.T, db string, careers ...career) (*Node, map[string]Login) {
	t.Helper()
	data, logins := t.TempDir(), map[string]Login{}
	s, err := openStore(data, db)
	Must(t, err)
	Must(t, s.Write(func(tx store.Tx) error {
		for _, c := range careers {
			logins[c.name] = NewLogin(t, "x")
			player, err := tx.AddPlayer(store.Name{Text: c.name, Key: c.name}, "", time.Now())
			Must(t, err)
			Must(t, tx.AddKey(player.ID, access.Fingerprint(logins[c.name].Key.PublicKey()), time.Now()))
			for i, guesses := range c.games {
				result := game.Result{Mode: game.ModeClassic, Hunt: game.NewHunt(ClassicSpan, guesses[len(guesses)-1])}
				if guesses[0] == 0 {
					guesses = guesses[1 : len(guesses)-1]
				}
				for _, guess := range guesses {
					result.Guess(guess)
				}
				Must(t, tx.AddGames([]scores.Game{scores.NewGame(fmt.Sprint(c.name, i), player.ID, result, false, time.Now())}))
			}
		}
		return nil
	}))
	Must(t, s.Close())
	return Start(t, func(c *server.Config) { c.Data, c.DB = data, db }), logins
}

func openStore(data, db string) (*store.Store, error) {
	if db == "" {
		return store.OpenSQLite(data)
	}
	return store.OpenPostgres(db)
}

func classicStats(t *testing.T, statsJSON string) results.ModeStats {
	t.Helper()
	return Decode[results.Stats](t, statsJSON).Modes[game.ModeClassic]
}

func TestStatsAndReviewOfTheClassicLog(t *testing.T) {
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) {
		node, logins := startWithCareers(t, db, career{"ada", theLogsGames})
		const none = `{"games":0,"guesses":0,"guesses_per_game":null,"max_guesses":0,"abandoned":0,"waste_per_game":null,"rank":null}`
		Contains(t, node.Output(t, Login{}, "stats ADA --json"), `{"name":"ada","modes":{"classic":{"games":3,"guesses":25,`+
			`"guesses_per_game":8.333333333333334,"max_guesses":12,"abandoned":0,"waste_per_game":2.347,"rank":null},`+
			`"daily":`+none+`,"guesser":`+none+`,"nine":`+none+`,"tournament":`+none+`}`)
		Contains(t, node.Output(t, logins["ada"], "stats"), "   5 |####", "   6 |\n", "  12 |####")
		Contains(t, node.Output(t, logins["ada"], "history"), "1.85", "3.61", "1.59")
		Contains(t, node.Output(t, logins["ada"], "review"), "20  higher   1 to 100", "37 to 64", "Waste: 1.59")
		Contains(t, node.Output(t, logins["ada"], "review --json"), `{"guess":20,"hint":"higher","left":{"low":1,"high":100},"waste":0.`)
	})
}

func TestBoards(t *testing.T) {
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) {
		node, logins := startWithCareers(t, db,
			career{"lucky", repeated(5, 1)}, career{"early", repeated(5, 50, 25)}, career{"山田太郎", repeated(5, 50, 25)},
			career{"keen", repeated(6, 50, 25)}, career{"new", repeated(4, 50)},
			career{"quitter", append(repeated(5, 50), repeated(5, 0, 50, 99)...)},
		)
		for command, want := range map[string]string{
			"top":                           "1 keen 0, 2 early 0, 3 山田太郎 0, 4 quitter 0.5, 5 lucky 0.93, ",
			"top --by guesses --period day": "1 lucky 1, 2 keen 2, 3 early 2, 4 山田太郎 2, 5 quitter 4.5, ",
			"top --by games --limit 2":      "1 keen 6, 2 lucky 5, ",
			"top nine --period week":        "",
		} {
			var got strings.Builder
			for _, row := range Decode[[]results.BoardRow](t, node.Output(t, Login{}, command+" --json")) {
				fmt.Fprintf(&got, "%d %s %v, ", row.Rank, row.Name, row.Score)
			}
			WantText(t, got.String(), want)
		}
		if rank := classicStats(t, node.Output(t, logins["quitter"], "stats --json")).Rank; rank == nil || *rank != 4 {
			t.Errorf("got rank %v", rank)
		}

		table := strings.Split(node.Output(t, logins["lucky"], "top --limit 3"), "\n")[2:7]
		for _, line := range table {
			if console.Width(line) != len(table[0]) {
				t.Errorf("%q does not line up with %q", line, table[0])
			}
		}
		Contains(t, table[4], "*    5  lucky")

		sheet, marked := strings.CutPrefix(node.Output(t, Login{}, "top --csv"), "\ufeff")
		rows, err := csv.NewReader(strings.NewReader(sheet)).ReadAll()
		if err != nil || !marked || len(rows) != 6 || rows[0][1] != "name" || rows[3][1] != "山田太郎" {
			t.Errorf("got %q, %v", rows, err)
		}
	})
}

func TestTheTextOfStatsLeavesOutModesNeverPlayed(t *testing.T) {
	t.Parallel()
	c := Start(t).TelnetLobby(t)
	Contains(t, c.Do("stats"), "No games yet.")
	c.Do("guesser\nAda\nh c")
	text := c.Do("stats")
	if !regexp.MustCompile(`guesser +1 +2 +2.00 +2 +0 +- +-`).MatchString(text) || strings.Contains(text, "classic") {
		t.Errorf("got:\n%s", text)
	}
	Contains(t, c.Do("stats --json"), `"classic":{"games":0`)
}

func TestTheGuesserIsReviewedWithoutWaste(t *testing.T) {
	t.Parallel()
	node, ada := Start(t), NewLogin(t, "ada")
	node.Run(t, ada, "guesser", "Ada\nh l l l l l l l l l\n")
	text := node.Output(t, ada, "review")
	Contains(t, text, "ended by a contradiction after 9 guesses", "514  lower")
	if strings.Contains(strings.ToLower(text), "waste") {
		t.Errorf("got:\n%s", text)
	}
	Contains(t, node.Output(t, ada, "review --json"), `"contradicted":true`)
	Contains(t, node.Output(t, ada, "history"), "9      -\n")
}
