package groups

import (
	"cmp"
	"slices"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/cluster"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

const (
	// A member may need help after this many guesses in a game, or this long without one.
	stuckGuesses = 12
	idleAfter    = 2 * time.Minute
	// A game that is stored move by move has no session. It counts as being played
	// for a lesson after its last move, and its player as online for a little while.
	playedFor = time.Hour
	onlineFor = 5 * time.Minute
	// A daily may as well have been left in a terminal, so it never shows a member as idle.
	onlineForDaily = idleAfter / 2
)

// A Table is what a group's owner sees.
type Table struct {
	Code    string `json:"code"`
	Title   string `json:"title"`
	Members []Row  `json:"members"` // by name
}

// ByUrgency puts first the members who are stuck, then the idle, then all who are online.
func (t Table) ByUrgency() []Row {
	place := func(r Row) int { return slices.Index([]bool{r.Stuck(), r.Resting(), r.Online, true}, true) }
	return slices.SortedStableFunc(slices.Values(t.Members), func(a, b Row) int { return place(a) - place(b) })
}

// A Row is a member, with the games since they joined.
type Row struct {
	Name     string                          `json:"name"`
	Answer   *string                         `json:"answer"`
	Online   bool                            `json:"online"`
	Playing  *Playing                        `json:"playing"`
	LastSeen time.Time                       `json:"last_seen"`
	Modes    map[game.Mode]results.ModeStats `json:"modes"`

	// Games counts the finished games of all modes, and Waste is the mean of those that have any.
	Games int64    `json:"-"`
	Waste *float64 `json:"-"`
	// Idle is the time since their last move, or else since they were seen.
	Idle time.Duration `json:"-"`
}

// Playing is a game that has not ended.
type Playing struct {
	Mode        game.Mode `json:"mode"`
	Guesses     int       `json:"guesses"`
	IdleSeconds int64     `json:"idle_seconds"`
}

// Stuck reports whether the member has made far more guesses than a game takes.
func (r Row) Stuck() bool { return r.Online && r.Playing != nil && r.Playing.Guesses >= stuckGuesses }

// Resting reports whether a member who is online has done nothing for a while.
// In a tournament they may well be waiting for the others.
func (r Row) Resting() bool {
	return r.Online && r.Idle >= idleAfter && (r.Playing == nil || r.Playing.Mode != game.ModeTournament)
}

// NeedsHelp reports whether the member is stuck or idle.
func (r Row) NeedsHelp() bool { return r.Stuck() || r.Resting() }

// Said is the member's answer, or empty.
func (r Row) Said() string { return *cmp.Or(r.Answer, new("")) }

// NewTable reads a group's table. Sessions are those on all nodes.
func NewTable(db *store.Store, g store.Group, period scores.Period, sessions []cluster.Session) (Table, error) {
	now := db.Now()
	members, err := db.Members(g.Code)
	if err != nil {
		return Table{}, err
	}
	totals, err := db.MemberTotals(g.Code, period, now)
	if err != nil {
		return Table{}, err
	}
	resumables, err := db.GroupResumables(g.Code, now.Add(-playedFor))
	if err != nil {
		return Table{}, err
	}
	doing := activities{}
	for _, session := range sessions {
		doing.note(session, true)
	}
	for _, r := range resumables {
		session := cluster.Session{Player: r.Owner, Guesses: len(r.Guesses), MovedAt: time.UnixMilli(r.EndedAt)}
		if r.Outcome == "" {
			session.Activity = string(r.Mode)
		}
		since := now.Sub(session.MovedAt)
		doing.note(session, since < onlineForDaily || (since < onlineFor && r.Mode != game.ModeDaily))
	}
	table := Table{Code: g.Code, Title: g.Title, Members: make([]Row, len(members))}
	for i, member := range members {
		table.Members[i] = newRow(member, totals[member.Player], doing[member.Player], now)
	}
	return table, nil
}

// An activity is what a player is doing, on all their connections together.
type activity struct {
	online  bool
	movedAt time.Time
	game    cluster.Session // the one with the latest move, if any
}

type activities map[int64]activity

func (all activities) note(session cluster.Session, online bool) {
	a := all[session.Player]
	a.online = a.online || online
	if session.MovedAt.After(a.movedAt) {
		a.movedAt = session.MovedAt
	}
	if game.Mode(session.Activity).Info().Mode != "" && session.MovedAt.After(a.game.MovedAt) {
		a.game = session
	}
	all[session.Player] = a
}

func newRow(member store.Member, totals map[game.Mode]scores.Totals, doing activity, now time.Time) Row {
	seen := time.UnixMilli(max(member.CameAt, member.PlayedAt, doing.movedAt.UnixMilli()))
	row := Row{Name: member.Name, Answer: member.Answer, Online: doing.online, Idle: max(now.Sub(seen), 0), Modes: map[game.Mode]results.ModeStats{}}
	if row.Online {
		seen = now
	}
	row.LastSeen = seen.UTC().Truncate(time.Second)
	if g := doing.game; g.Activity != "" {
		row.Playing = &Playing{game.Mode(g.Activity), g.Guesses, int64(max(now.Sub(g.MovedAt), 0) / time.Second)}
	}
	var scored scores.Totals
	for _, mode := range results.Modes {
		row.Modes[mode] = results.ModeStats{Figures: results.FiguresOf(totals[mode])}
		row.Games += totals[mode].Games
		if mode.Info().HasWaste {
			scored = scored.Plus(totals[mode])
		}
	}
	row.Waste = results.FiguresOf(scored).WastePerGame
	return row
}

// ParsePeriod reads the period of a table, which is all time unless one is typed.
func ParsePeriod(typed string) (scores.Period, error) {
	query, err := results.ParseBoardQuery("", "", typed, "")
	return query.Period, err
}
