package tournament

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func (r *room) export() Export {
	return r.Export("KXPTR", "hana", func(player PlayerID) string { return fmt.Sprint("p", player) })
}

// evening has a playing host, a kicked player, a void round and an early end.
func evening(t failer) Export {
	r := started(t, 10, 3)
	r.do(Event{Kind: Sit, Player: host})
	for range 6 {
		r.solve(1, time.Second)
		r.guess(2, r.left(2).Low+10)
		r.solve(2, time.Second)
		r.guess(3, 0)
		r.solve(host, 0)
		r.runOut()
	}
	r.command(Void, 2)
	r.do(Event{Kind: Kick, By: host, Player: 3})
	r.command(End, 0)
	return r.export()
}

func TestVerifyAcceptsAnExport(t *testing.T) {
	export := evening(t)
	export.Settings.Title = `}{"Seat": \`
	export, err := Verify(encode(t, export))
	want(t, "error", err, nil)
	want(t, "winner", export.Standings[0].Name, "p1")
}

func TestVerifyNamesTheFirstDifference(t *testing.T) {
	for complaint, forge := range map[string]func(*Export){
		"rounds[0].plays[1].score is":         func(e *Export) { e.Rounds[0].Plays[1].Guesses[0].Guess-- },
		"rounds[0].plays[2].guesses[0].hint":  func(e *Export) { e.Rounds[0].Plays[2].Guesses[0].Guess = 101 },
		"digest is":                           func(e *Export) { e.Rounds[0].Plays[2].Guesses[0].Guess = -1 },
		"rounds[2].plays[0].secret is":        func(e *Export) { e.Rounds[2].Plays[0].Secret++ },
		"the seed hashes to":                  func(e *Export) { e.Seed += "x" },
		"rounds[0].plays[0].secret is":        func(e *Export) { e.Seed, e.SeedHash = "other", Seed("other").Hash() },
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
		"has format 2, which needs a newer":   func(e *Export) { e.Format++ },
		"settings: Scoring is by skill or by": func(e *Export) { e.Settings.Scoring = "luck" },
	} {
		export := evening(t)
		forge(&export)
		if _, err := Verify(encode(t, export)); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
	}
}

func TestVerifyRefusesAKeyThatReadersTakeDifferently(t *testing.T) {
	text := string(encode(t, evening(t)))
	for forged, complaint := range map[string]string{
		`"rank":9,"rank":1`:      `"rank" appears twice`,
		`"rank":9,"r\u0061nk":1`: "lower case",
		`"rank":9,"Rank":1`:      "lower case",
		`"rank":9,"ran\u212a":1`: "lower case", // the Kelvin sign folds to k
	} {
		_, err := Verify([]byte(strings.Replace(text, `"rank":1`, forged, 1)))
		if err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%s: got %v, want %q", forged, err, complaint)
		}
	}
}

func TestDigestCoversTheActions(t *testing.T) {
	digestAfter := func(kind Kind) string {
		r := started(t, 2, 1)
		r.solve(1, 0)
		r.command(kind, 1)
		return r.Digest()
	}
	want(t, "same digest", digestAfter(Void) == digestAfter(Extend), false)
}

// Whatever the text, Verify does not panic, and what it accepts survives writing out.
func FuzzVerify(f *testing.F) {
	f.Add(encode(f, evening(f)))
	short := started(f, 1, 1)
	short.solve(1, time.Second)
	f.Add(encode(f, short.export()))
	for _, text := range []string{"", "null", "[]", `{"format":1}`, `{"format":-1}`} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if export, err := Verify(text); err == nil {
			_, err = Verify(encode(t, export))
			want(t, "error the second time", err, nil)
		}
	})
}
