// Package verify checks a tournament's export, by playing the tournament again.
package verify

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"guess.example.org/guess/game/tournament"
)

// Export reads an export and recomputes it from its seed, guesses and actions.
// The error names the first thing that does not hold.
func Export(file io.Reader) (tournament.Export, error) {
	claimed, err := read(file)
	if err != nil {
		return claimed, err
	}
	if hash := claimed.Seed.Hash(); hash != claimed.SeedHash {
		return claimed, fmt.Errorf("the seed hashes to %s, not to seed_hash", hash)
	}
	state, err := tournament.Replay(claimed)
	if err != nil {
		return claimed, err
	}
	report := state.Report(claimed.Code, claimed.Host, func(seat tournament.PlayerID) string { return claimed.Players[seat-1].Name })
	for i, round := range claimed.Rounds {
		if d := differ(reflect.ValueOf(round), reflect.ValueOf(report.FullRound(i+1))); d != nil {
			d.path = fmt.Sprintf("rounds[%d]%s", i, d.path)
			return claimed, d
		}
	}
	rest := claimed
	rest.Rounds, report.Rounds = nil, nil
	report.Actions = claimed.Actions // they are given, not computed
	report.NamesDigest = report.DigestOfNames()
	if d := differ(reflect.ValueOf(rest), reflect.ValueOf(report.Export)); d != nil {
		return claimed, d
	}
	return claimed, nil
}

// A difference is a place where an export and its recomputation part ways.
type difference struct{ path, claimed, recomputed string }

func (d *difference) Error() string {
	return fmt.Sprintf("%s is %s, but should be %s", strings.TrimPrefix(d.path, "."), d.claimed, d.recomputed)
}

// differ walks both in the order of the file, so a cause comes before its effects.
func differ(claimed, recomputed reflect.Value) *difference {
	switch {
	case claimed.Kind() == reflect.Pointer && !claimed.IsNil() && !recomputed.IsNil():
		return differ(claimed.Elem(), recomputed.Elem())
	case claimed.Kind() == reflect.Slice:
		for i := range min(claimed.Len(), recomputed.Len()) {
			if d := differ(claimed.Index(i), recomputed.Index(i)); d != nil {
				d.path = fmt.Sprintf("[%d]%s", i, d.path)
				return d
			}
		}
		if claimed.Len() != recomputed.Len() {
			return &difference{"", fmt.Sprintf("%d long", claimed.Len()), fmt.Sprintf("%d long", recomputed.Len())}
		}
	case claimed.Kind() == reflect.Struct && claimed.Type() != reflect.TypeFor[time.Time]():
		for i := range claimed.NumField() {
			if d := differ(claimed.Field(i), recomputed.Field(i)); d != nil {
				name, _, _ := strings.Cut(claimed.Type().Field(i).Tag.Get("json"), ",")
				d.path = "." + name + d.path
				return d
			}
		}
	case !claimed.Equal(recomputed):
		return &difference{"", show(claimed), show(recomputed)}
	}
	return nil
}

func show(value reflect.Value) string {
	text, _ := json.Marshal(value.Interface()) // it was read from JSON, or is written as JSON
	return fmt.Sprintf("%.100s", text)
}
