package verify_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"guess.example.org/guess/game"
	. "guess.example.org/guess/game/tournament"
	. "guess.example.org/guess/game/tournament/tournamenttest"
	"guess.example.org/guess/game/tournament/verify"
)

// The same cases on every run, unless -rapid.seed asks for others.
func init() { _ = flag.Set("rapid.seed", "1") }

func check(text string) error {
	_, err := verify.Export(strings.NewReader(text))
	return err
}

func encode(t Failer, export Export) string {
	text, err := json.Marshal(export)
	Want(t, "error", err, nil)
	return string(text)
}

// evening has a playing host, a kicked player, a void round and an early end.
func evening(t Failer) Export {
	r := Started(t, Mixed, 10, 3)
	r.Do(Event{Kind: Sit, Player: Host})
	for range 6 {
		r.Solve(1, time.Second)
		r.Guess(2, r.HuntOf(2).Left.Low+10)
		r.Solve(2, time.Second)
		r.Guess(3, r.HuntOf(3).Left.Low)
		r.Solve(Host, 0)
		r.RunOut()
	}
	r.Command(Void, 2)
	r.Do(Event{Kind: Kick, By: Host, Player: 3})
	r.Command(End, 0)
	var export Export
	Want(t, "error", json.Unmarshal([]byte(r.Export()), &export), nil)
	return export
}

func TestVerifyAcceptsAnExport(t *testing.T) {
	export := evening(t)
	export.Settings.Title = `}{"Seat": \`
	export, err := verify.Export(strings.NewReader(encode(t, export)))
	Want(t, "error", err, nil)
	Want(t, "winner", export.Standings[0].Name, "p1")
}

func TestVerifyNamesTheFirstDifference(t *testing.T) {
	for complaint, forge := range map[string]func(*Export){
		"rounds[0].plays[1].score is":         func(e *Export) { e.Rounds[0].Plays[1].Guesses[0].Guess-- },
		"rounds[0].plays[2].guesses[0].hint":  func(e *Export) { e.Rounds[0].Plays[2].Guesses[0].Guess = 100 },
		"digest is":                           func(e *Export) { e.Rounds[0].Plays[2].Guesses[0].Guess = 2 },
		"outside the round's range":           func(e *Export) { e.Rounds[0].Plays[2].Guesses[0].Guess = -1 },
		"rounds[1].twist is null":             func(e *Export) { e.Rounds[1].Twist = nil },
		"rounds[0].twist is {":                func(e *Export) { e.Rounds[0].Twist = &game.Twist{Kind: game.Toll, Toll: 3} },
		"rounds[2].twist.toll is":             func(e *Export) { e.Rounds[2].Twist.Toll++ },
		"format is 1, but should be 2":        func(e *Export) { e.Format, e.NamesDigest = 1, "" },
		"names_digest is":                     func(e *Export) { e.Host = "eve" },
		"rounds[2].plays[0].secret is":        func(e *Export) { e.Rounds[2].Plays[0].Secret++ },
		"the seed hashes to":                  func(e *Export) { e.Seed += "x" },
		"round 2: seat 1: guess 1 is outside": func(e *Export) { e.Seed, e.SeedHash = "other", Seed("other").Hash() },
		"standings[1].rank is 1, but should":  func(e *Export) { e.Standings[1].Rank = new(1) },
		"standings[2].rank is 3, but should":  func(e *Export) { e.Standings[2].Rank = new(3) },
		"standings[0].name is":                func(e *Export) { e.Standings[0].Name = "p2" },
		"standings is 2 long":                 func(e *Export) { e.Standings = e.Standings[:2] },
		"rounds[3].void is true":              func(e *Export) { e.Rounds[3].Void = true },
		"players[0].kicked is true":           func(e *Export) { e.Players[0].Kicked = true },
		"guess 2 has an impossible time":      func(e *Export) { e.Rounds[0].Plays[0].Guesses[1].Millis = 0 },
		"round 1 has an impossible length":    func(e *Export) { e.Rounds[0].Millis++ },
		"there is no seat 9":                  func(e *Export) { e.Rounds[0].Plays[0].Seat = 9 },
		"names a seat that does not exist":    func(e *Export) { e.Actions[0].BySeat = 9 },
		"comes in a round that did not begin": func(e *Export) { e.Actions[0].Round = 99 },
		"no action ended the tournament":      func(e *Export) { e.Actions = e.Actions[:2] },
		"has format 3, which needs a newer":   func(e *Export) { e.Format++ },
		"settings: Scoring is by skill or by": func(e *Export) { e.Settings.Scoring = "luck" },
	} {
		export := evening(t)
		forge(&export)
		if err := check(encode(t, export)); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
	}
}

func TestVerifyRefusesAKeyThatReadersTakeDifferently(t *testing.T) {
	text := encode(t, evening(t))
	for forged, complaint := range map[string]string{
		`"rank":9,"rank":1`:      `"rank" appears twice`,
		`"rank":9,"r\u0061nk":1`: "lower case",
		`"rank":9,"Rank":1`:      "lower case",
		`"rank":9,"ran\u212a":1`: "lower case", // the Kelvin sign folds to k
	} {
		err := check(strings.Replace(text, `"rank":1`, forged, 1))
		if err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%s: got %v, want %q", forged, err, complaint)
		}
	}
}

func TestDigestCoversTheActions(t *testing.T) {
	digestAfter := func(kind Kind) string {
		r := Started(t, Mixed, 2, 1)
		r.Solve(1, 0)
		r.Command(kind, 1)
		r.Command(End, 0)
		return r.Report("", "", func(PlayerID) string { return "" }).Digest
	}
	Want(t, "same digest", digestAfter(Void) == digestAfter(Extend), false)
}

// Whatever the text, Verify does not panic, and what it accepts survives writing out.
func FuzzVerify(f *testing.F) {
	f.Add(encode(f, evening(f)))
	short := Started(f, Mixed, 1, 1)
	short.Solve(1, time.Second)
	f.Add(short.Export())
	for _, text := range []string{"", "null", "[]", `{"format":1}`, `{"format":-1}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if export, err := verify.Export(strings.NewReader(text)); err == nil {
			Want(t, "error the second time", check(encode(t, export)), nil)
		}
	})
}

// Events are stored before they are judged, so Apply must take any at all.
func TestAnyEventsGiveAnExportThatVerifies(t *testing.T) {
	kinds := append([]Kind{Outage, Sit, Leave, Away, Start, Pause, Resume, Resume, Next, Extend, Void, Kick, Lock, Unlock, Reseat, "other"},
		slices.Repeat([]Kind{Guess}, 30)...)
	rapid.Check(t, func(t *rapid.T) {
		settings := Settings{Rounds: 8, Seconds: 5, Break: rapid.IntRange(0, 1).Draw(t, "break"), Scoring: BySkill}
		if rapid.Bool().Draw(t, "current rules") {
			settings = settings.ForNewRoom()
		}
		r := NewRoom(t, settings, "seed", 3)
		r.Command(Start, 0)
		anyone := rapid.SampledFrom([]PlayerID{1, 2, 3, 4, Host})
		for range 200 {
			r.Now += rapid.SampledFrom([]int64{0, 1, 40, 40, 300, 300, 1000, -5, -9000, 3000}).Draw(t, "time")
			e := Event{Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), By: anyone.Draw(t, "by"), Player: anyone.Draw(t, "player"), Number: rapid.IntRange(-1, 9).Draw(t, "number")}
			if seat := r.Seat(e.Player); seat != nil && e.Kind != Sit {
				e.Holder, e.Since = seat.Holder, r.Now-500
			}
			if e.Kind == Guess && r.Seat(e.Player) != nil && r.Round() > 0 {
				e = r.GuessEvent(e.Player, r.HuntOf(e.Player).Left.Median()+e.Number%2)
			}
			_ = r.Try(e) // most are refused
			waiting := 0
			for _, seat := range r.Seats {
				if r.WaitsFor(seat) {
					waiting++
				}
			}
			Want(t, "seats waited for", r.Waiting(), waiting)
		}
		_ = r.Try(Event{Kind: End})
		if err := check(r.Export()); err != nil {
			t.Fatal(err)
		}
	})
}

func TestSwappedNamesChangeOnlyTheDigestOfNames(t *testing.T) {
	honest := evening(t)
	swapped := strings.NewReplacer(`"p1"`, `"p2"`, `"p2"`, `"p1"`).Replace(encode(t, honest))
	export, err := verify.Export(strings.NewReader(swapped))
	if err == nil || !strings.HasPrefix(err.Error(), "names_digest is") {
		t.Fatalf("got %v", err)
	}
	export.NamesDigest = export.DigestOfNames()
	Want(t, "error", check(encode(t, export)), nil)
	Want(t, "same digest", export.Digest == honest.Digest, true)
	Want(t, "same digest of names", export.NamesDigest == honest.NamesDigest, false)
}

func TestAnExportHoldsWithItsKeysSortedAndIndented(t *testing.T) {
	var anyJSON map[string]any
	Want(t, "error", json.Unmarshal([]byte(encode(t, evening(t))), &anyJSON), nil)
	text, _ := json.MarshalIndent(anyJSON, "", "    ")
	Want(t, "error", check(strings.ReplaceAll(string(text), "\n", "\r\n")), nil)
}

func TestThePlayWithTheMostGuessesHolds(t *testing.T) {
	r := Started(t, Mixed, 1, 1)
	r.Guess(1, slices.Repeat([]int{100}, game.MaxGuesses)...)
	var indented bytes.Buffer
	Want(t, "error", json.Indent(&indented, []byte(r.Export()), "", "        "), nil)
	Want(t, "error", check(indented.String()), nil)
}

// endless repeats a text for ever, and counts the bytes that were read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(buffer)
	return len(buffer), nil
}

func TestJunkOfAnyLengthIsRefusedEarly(t *testing.T) {
	const plays = `{"rounds":[{"plays":[`
	for start, repeated := range map[string]string{
		``: "\x00", ` `: " ", `{"actions":[`: `{},`, `{"players":[`: `null,`, `{"seed":"`: "x", `{"other":[`: `0,`, `{"rounds":[`: `{},`,
		plays: `{},`, plays + `{"guesses":[`: `{},`, plays + ` `: `{"guesses":[` + strings.Repeat(`{},`, 9999) + `{}]},`,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		junk := &endless{text: repeated}
		_, err := verify.Export(io.MultiReader(strings.NewReader(start), junk))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || junk.read > 10e6 || allocated > 50e6 {
			t.Errorf("%s: got %v after reading %d bytes and allocating %d", start, err, junk.read, allocated)
		}
	}
}
