package group_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/groups"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

func TestMain(m *testing.M) { Main(m) }

// A class is a group, its owner, and the node through which a test reaches it.
type class struct {
	*Node
	owner Login
	code  string
	t     testing.TB
}

func newClass(t testing.TB, node *Node, options string) class {
	t.Helper()
	owner := NewLogin(t, "tutor")
	return class{node, owner, Decode[struct{ Code string }](t, node.Output(t, owner, "group new Lab 3 --json "+options)).Code, t}
}

// do runs one of the owner's commands.
func (c class) do(command string) string {
	c.t.Helper()
	return c.Output(c.t, c.owner, "group "+c.code+" "+command)
}

func (c class) try(login Login, command string) Result {
	c.t.Helper()
	return c.Run(c.t, login, "group "+c.code+" "+command, "y\n")
}

// come types the line on the board, and answers its questions.
func (c class) come(login Login, answers ...string) (*Client, string) {
	c.t.Helper()
	client, err := c.DialSSH(c.t, login, "", "join "+c.code)
	Must(c.t, err)
	client.Send(strings.Join(answers, "\n"))
	return client, client.Expect(Lobby)[0]
}

func (c class) table() []groups.Row {
	c.t.Helper()
	return Decode[groups.Table](c.t, c.do("--json")).Members
}

func (c class) names() string {
	c.t.Helper()
	var names []string
	for _, row := range c.table() {
		names = append(names, row.Name)
	}
	return strings.Join(names, " ")
}

func readCSV(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll()
	Must(t, err)
	return rows
}

func TestSixtyStudentsOverTwoWeeks(t *testing.T) {
	t.Parallel()
	c := newClass(t, Start(t), "--ask Student number")
	type student struct {
		login                  Login
		name, number, passcode string
		games, guesses         int
	}
	students, labKey := make([]student, 60), NewKey(t)
	for i := range students {
		s := &students[i]
		*s = student{login: Login{User: "lab"}, name: fmt.Sprintf("s%02d", i), number: fmt.Sprint("no", 7000+i), games: i % 3}
		if i%2 == 1 {
			s.login.Key = labKey
		}
		client, text := c.come(s.login, s.name, s.number)
		Contains(t, text, "can see when you are online", "give you a new passcode", "Student number?")
		s.passcode, s.guesses = CodeIn(t, text), client.PlayClassic(s.games)
		client.Close()
	}
	c.SSHLobby(t, Login{User: "lab", Key: labKey}).PlayClassic(1) // a stranger in the same lab
	firstLog := c.Log.String()
	c.Stop()

	c.Node = Start(t, func(config *server.Config) { config.Data = c.Data })
	for i := range students {
		s := &students[i]
		answers := []string{strings.ToUpper(s.name), s.passcode}
		if i == 10 || i == 11 {
			answers = append(answers, CodeIn(t, c.do("passcode "+s.name))) // after the old one has failed
		}
		client, text := c.come(s.login, answers...)
		WantAbsent(t, text, "Student number", "can see when")
		if strings.Contains(text, "not the passcode") != (len(answers) == 3) {
			t.Fatalf("%s saw:\n%s", s.name, text)
		}
		s.games, s.guesses = s.games+1, s.guesses+client.PlayClassic(1)
		client.Close()
	}

	rows := readCSV(t, c.do("--csv"))
	if len(rows) != 1+len(students) {
		t.Fatalf("got %d rows", len(rows))
	}
	for i, s := range students {
		cell := func(column string) string { return rows[i+1][slices.Index(rows[0], column)] }
		WantText(t, fmt.Sprintln(cell("name"), cell("answer"), cell("games"), cell("classic_guesses")), fmt.Sprintln(s.name, s.number, s.games, s.guesses))
	}
	if resets := strings.Count(c.Log.String(), `"action":"passcode"`); resets != 2 {
		t.Errorf("%d resets are logged", resets)
	}
	WantAbsent(t, firstLog+c.Log.String(), "no70", students[10].passcode)
}

func TestOthersGetNothingFromTheOwnersCommands(t *testing.T) {
	t.Parallel()
	node, admin := StartWithAdmin(t, "")
	c, other := newClass(t, node, "--ask Real name"), newClass(t, node, "")
	ada, _ := c.come(Login{}, "ada", "Lovelace")
	ada.PlayClassic(1)
	member := NewLogin(t, "bob")
	c.come(member, "", "Babbage")
	for _, login := range []Login{{}, NewLogin(t, "stranger"), member, other.owner} {
		for _, command := range []string{"", "--json", "--csv", "review ada", "passcode ada", "remove ada", "remove nobody", "readmit ada", "lock", "unlock", "delete"} {
			WantFailure(t, c.try(login, command), 1, "Only the group's owner")
		}
		if made := c.Run(t, login, "host --group "+c.code, ""); made.Status != 1 || made.Stdout != "" {
			t.Errorf("%s hosted: %+v", login.User, made)
		}
		if login != member {
			WantFailure(t, c.try(login, "season"), 1, "not a member")
			WantAbsent(t, c.Output(t, login, "groups --json"), c.code)
		}
	}
	WantText(t, c.Output(t, member, "groups --json"), `[{"kind":"group","code":"`+c.code+`","title":"Lab 3","owner":false,"finished":false}]`+"\n")
	WantText(t, c.try(member, "season --json").Stdout, "[]\n")
	WantFailure(t, other.try(other.owner, "passcode ada"), 1, "no member of that name")
	WantText(t, c.names(), "ada bob")
	Contains(t, c.try(admin, "").Stdout, "Lovelace", "Babbage")
	Contains(t, c.do("review ADA"), "The last game of ada: classic, won")

	// The owner has a key, so their passcode may only look.
	lobby := c.TelnetLobby(t)
	lobby.Do("login tutor\n" + CodeIn(t, c.Output(t, c.owner, "passcode")))
	Contains(t, lobby.Do("group "+c.code), "Lovelace")
	for _, command := range []string{"passcode ada", "remove ada", "lock", "delete"} {
		Contains(t, lobby.Do("group "+c.code+" "+command), "only allows playing and looking")
	}
}

func TestOnlyPlayersMadeByTheGroupsCodeAreInItsCare(t *testing.T) {
	t.Parallel()
	c := newClass(t, Start(t), "")
	old := c.TelnetLobby(t)
	old.Do("name old")
	old.PlayClassic(1)
	WantAbsent(t, old.Do("join "+strings.ToLower(c.code)), "new passcode")
	WantFailure(t, c.try(c.owner, "review old"), 1, "no game since joining")

	c.come(NewLogin(t, "keyed"), "")
	c.come(NewLogin(t, "promised"), "Promised")

	seated := c.TelnetLobby(t)
	seated.Send("join " + Decode[struct{ Code string }](t, c.Output(t, c.owner, "host --json --group "+c.code)).Code + "\nseated")
	seated.Expect("can see when you are online")

	back, _ := c.come(Login{}, "back")
	back.Do("group " + c.code + " leave")
	back.Do("join " + c.code)

	WantText(t, c.names(), "back keyed old promised seated")
	for name := range strings.FieldsSeq(c.names()) {
		WantFailure(t, c.try(c.owner, "passcode "+name), 1, "not in this group's care")
	}

	ward, _ := c.come(Login{}, "ward")
	c.do("passcode ward")
	Contains(t, ward.Do("whoami"), "was revoked", "You are a guest")
}

func TestLockRemoveLeaveAndDelete(t *testing.T) {
	t.Parallel()
	c := newClass(t, Start(t), "--ask Number")
	room := Decode[struct{ Code string }](t, c.Output(t, c.owner, "host --json --group "+c.code)).Code
	ada, bob, late := NewLogin(t, "ada"), NewLogin(t, "bob"), NewLogin(t, "late")
	c.come(ada, "", "=1+1;@x")
	c.come(bob, "", "2")
	WantText(t, readCSV(t, c.do("--csv"))[1][1], "'=1+1; @x")

	c.do("lock")
	c.do("remove bob")
	for _, code := range []string{c.code, room} {
		Contains(t, c.Run(t, late, "join "+code, "").Stderr, "locked")
		guest := c.Run(t, Login{}, "join "+code, "late\n")
		Contains(t, guest.Stdout+guest.Stderr, "locked")
		Contains(t, c.Run(t, bob, "join "+code, "").Stderr, "removed you")
	}
	WantFailure(t, c.Run(t, Login{}, "stats late", ""), 1, "no player")
	WantFailure(t, c.try(bob, "leave"), 1, "not a member")
	seat := c.SSHLobby(t, ada)
	seat.Send("join " + room)
	seat.Expect("You play as")
	c.Output(t, ada, "rename ada2")
	WantText(t, c.names(), "ada2")

	c.do("unlock")
	c.do("readmit bob")
	c.try(ada, "leave")
	for _, login := range []Login{ada, bob} {
		c.Output(t, login, "join "+c.code) // whose input ends before the question
	}
	for _, row := range c.table() {
		if row.Answer != nil {
			t.Errorf("%s still has the answer %q", row.Name, *row.Answer)
		}
	}
	c.Run(t, bob, "forget", "y\n")
	WantText(t, c.names(), "ada2")
	Contains(t, c.try(c.owner, "delete").Stdout, "deleted")
	WantAbsent(t, c.Output(t, ada, "groups --json"), c.code)
	WantFailure(t, c.try(c.owner, ""), 1, "no group with that code")
	Contains(t, c.Log.String(), "wrong code")
}

func TestBadAnswersAreAskedAgain(t *testing.T) {
	t.Parallel()
	c := newClass(t, Start(t), "--ask Number")
	client, err := c.DialSSH(t, Login{}, "", "join "+c.code)
	Must(t, err)
	client.Send("Help\nno\nada")
	passcode := CodeIn(t, client.Expect(`Number\? `)[0])
	Contains(t, client.Do(passcode+"\n"+strings.Repeat("x", 101)+"\n 2024-1234-5678 "), "your passcode", "100 characters")
	WantText(t, c.table()[0].Said(), "2024-1234-5678")
	client.Do("group " + c.code + " answer\n7")
	client.Do("group " + c.code + " answer\n")
	WantText(t, c.names()+" "+c.table()[0].Said(), "ada 7")
	WantFailure(t, c.Run(t, c.owner, "group new "+strings.Repeat("x", 101), ""), 1, "100 characters")
	WantFailure(t, c.try(c.owner, "--period year"), 2, "day, week or all")
}

func TestTheTableShowsWhoIsStuckOnAnotherNode(t *testing.T) {
	t.Parallel()
	db := NewDatabase(t)
	c := newClass(t, StartOn(t, db), "--ask "+strings.Repeat("Question ", 9))
	there := c
	there.Node = StartOn(t, db)
	there.come(Login{}, strings.Repeat("名", 20), strings.Repeat("答", 100))
	there.come(Login{}, "ada", "1")
	zoe, _ := there.come(Login{}, "zoe", "2")
	zoe.Send("classic\n" + strings.Repeat("0 ", 25))
	Eventually(t, "the other node knows of 25 guesses", func() bool {
		playing := c.table()[1].Playing
		return playing != nil && playing.Mode == game.ModeClassic && playing.Guesses == 25
	})
	lines := strings.Split(c.do(""), "\n")
	Contains(t, lines[3], "zoe", "stuck, 25 guesses")
	Contains(t, strings.Join(lines[len(lines)-3:], "\n"), "3 members, 3 online", "1 stuck or idle: zoe")
	for _, line := range lines {
		if console.Width(line) > 79 {
			t.Errorf("too wide: %s", line)
		}
	}
	zoe.Close()
	Eventually(t, "zoe has gone, and her game is abandoned", func() bool {
		row := c.table()[1]
		return !row.Online && row.Playing == nil && row.Modes[game.ModeClassic].Abandoned == 1
	})
}

func TestADailyThatWasLeftShowsNobodyAsIdle(t *testing.T) {
	t.Parallel()
	c := newClass(t, Start(t), "")
	fay, _ := c.come(Login{}, "fay")
	fay.Do("daily\n0\nquit")
	fay.Close()
	RunSQL(t, "sqlite", store.Path(c.Data)+"?_pragma=busy_timeout(5000)", "UPDATE resumable_games SET moved_at = moved_at - 180000")
	Eventually(t, "fay is offline", func() bool { return !c.table()[0].Online })
	Contains(t, c.do(""), "away", "1 guess", "0 online")
}

func TestAGroupSurvivesABackupAndAMove(t *testing.T) {
	t.Parallel()
	db, c := NewDatabase(t), newClass(t, Start(t), "--ask Number")
	ada, _ := c.come(Login{}, "ada", "7")
	ada.PlayClassic(2)
	room := Decode[struct{ Code string }](t, c.Output(t, c.owner, "host --json --break 0 --group "+c.code)).Code
	ada.Send("join " + room)
	ada.Expect("You play as")
	c.Output(t, c.owner, "room "+room+" start")
	ada.WinRound()
	c.Output(t, c.owner, "room "+room+" end")
	backup := filepath.Join(t.TempDir(), "backup.db")
	Must(t, store.Backup(t.Context(), c.Data, backup))

	data := t.TempDir()
	Must(t, os.Rename(backup, store.Path(data)))
	_, err := store.Move(data, db)
	Must(t, err)
	c.Node = StartOn(t, db)
	if row := c.table()[0]; row.Said() != "7" || row.Modes[game.ModeClassic].Games != 2 {
		t.Errorf("got %+v", row)
	}
	WantText(t, c.do("season --json"), `[{"rank":1,"name":"ada","points":1,"nights":1}]`+"\n")
	c.do("passcode ada")
}

func TestThreeNightsMakeASeason(t *testing.T) {
	t.Parallel()
	c := newClass(t, Start(t), "--ask Real name")
	logins := map[string]Login{}
	for _, name := range []string{"ann", "ben", "cat", "dan", "eve"} {
		logins[name] = NewLogin(t, name)
	}
	// night returns the ranks of those who play. The absent one only takes a seat.
	night := func(options, last, absent string, playing ...string) map[string]int {
		code := Decode[struct{ Code string }](t, c.Output(t, c.owner, "host --json --seconds 600 --break 0 "+options)).Code
		var seats []*Client
		for _, name := range append(playing, absent) {
			seat := c.SSHLobby(t, logins[name])
			seat.Send("join " + code)
			WantAbsent(t, seat.Expect("You play as")[0], "Real name")
			seats = append(seats, seat)
		}
		c.Output(t, c.owner, "room "+code+" start")
		for _, seat := range seats[:len(playing)] {
			seat.WinRound()
		}
		c.Output(t, c.owner, "room "+code+" "+last)
		ranks := map[string]int{}
		for _, row := range Decode[struct{ Standings []groups.Standing }](t, c.Output(t, c.owner, "room "+code+" standings --json")).Standings {
			if row.Name != absent {
				ranks[row.Name] = row.Rank
			}
		}
		return ranks
	}
	points, nights := map[string]int{}, map[string]int{}
	for _, ranks := range []map[string]int{
		night("--group "+c.code, "end", "eve", "ann", "ben", "cat", "dan"),
		night("--group "+c.code, "end", "ann", "dan", "ben"),
		night("--group "+c.code, "end", "eve", "cat", "ben", "ann"),
	} {
		for name, rank := range ranks {
			points[name]++
			nights[name]++
			for _, other := range ranks {
				if other > rank {
					points[name]++
				}
			}
		}
	}
	night("", "end", "ann", "eve")
	night("--group "+c.code, "pause", "ann", "eve")

	var want []groups.Standing
	for _, name := range []string{"ann", "ben", "cat", "dan"} {
		row := groups.Standing{Rank: 1, Name: name, Points: points[name], Nights: nights[name]}
		for _, other := range points {
			if other > row.Points {
				row.Rank++
			}
		}
		want = append(want, row)
	}
	slices.SortStableFunc(want, func(a, b groups.Standing) int { return a.Rank - b.Rank })
	for _, login := range []Login{c.owner, logins["eve"]} { // the second reads the stored points
		if got := Decode[[]groups.Standing](t, c.try(login, "season --json").Stdout); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	WantText(t, fmt.Sprint(readCSV(t, c.do("season --csv"))[1]), fmt.Sprint([]any{1, want[0].Name, want[0].Points, want[0].Nights}))
	WantText(t, c.names(), "ann ben cat dan eve")
}

// Each turn has its own SSH handshake. The store's BenchmarkGroupOf300 has more games.
func BenchmarkTableOf300(b *testing.B) {
	c := newClass(b, Start(b, func(config *server.Config) { config.Limits = server.Limits{} }), "--ask Number")
	for i := range 300 {
		member, _ := c.come(Login{}, fmt.Sprint("s", i), fmt.Sprint(i))
		member.PlayClassic(2)
	}
	for _, format := range []string{"", "--json", "--csv"} {
		b.Run("format"+format, func(b *testing.B) {
			for b.Loop() {
				c.do(format)
			}
		})
	}
}
