package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
)

const (
	// MaxBytes is the longest export that is read. A room at its limits of seats
	// and rounds, with a dozen guesses in each play, writes about 110 MB.
	MaxBytes = 500e6
	// maxPartBytes and maxPartValues bound a part that is decoded in one piece. The
	// largest real one is a play with the most guesses, indented by some other tool.
	maxPartBytes  = 4 << 20
	maxPartValues = 4 * game.MaxGuesses
	// maxKeys leaves room for keys that are passed over.
	maxKeys = 100
)

// ErrTooLong refuses a file of more than MaxBytes.
var ErrTooLong = fmt.Errorf("it is over %d MB, and so longer than any export", int(MaxBytes/1e6))

// A reader decodes an export part by part, so that it never holds the text, and
// accepts only a text that every JSON reader takes the same way.
type reader struct {
	file      io.Reader
	decoder   *json.Decoder
	bytesRead int64
}

func read(file io.Reader) (export tournament.Export, err error) {
	r := &reader{file: file}
	r.decoder = json.NewDecoder(r)
	err = r.object(&export, map[string]func() error{
		"players":   func() error { return list(r, &export.Players, tournament.MaxSeats, decode) },
		"actions":   func() error { return list(r, &export.Actions, 2*tournament.MaxActions, decode) },
		"rounds":    func() error { return list(r, &export.Rounds, tournament.MaxRounds, decodeRound) },
		"standings": func() error { return list(r, &export.Standings, tournament.MaxSeats, decode) },
	})
	if err == nil {
		if _, end := r.decoder.Token(); !errors.Is(end, io.EOF) {
			err = errors.New("there is more after its end")
		}
	}
	switch {
	case export.Format > tournament.CurrentRules:
		return export, fmt.Errorf("this export has format %d, which needs a newer guess", export.Format)
	case errors.Is(err, io.EOF):
		return export, errors.New("this is no tournament export in JSON: it is empty or cut short")
	case err != nil:
		return export, fmt.Errorf("this is no tournament export in JSON: %w", err)
	case export.Format < 1:
		return export, errors.New("this is no tournament export: it has no format number")
	}
	return export, nil
}

// Read feeds the decoder, and stops it before it gathers too much.
func (r *reader) Read(buffer []byte) (int, error) {
	if r.bytesRead-r.decoder.InputOffset() > maxPartBytes {
		return 0, errors.New("one of its parts is too long")
	}
	n, err := r.file.Read(buffer)
	r.bytesRead += int64(n)
	if r.bytesRead > MaxBytes {
		return 0, ErrTooLong
	}
	return n, err
}

func (r *reader) expect(delimiter json.Delim) error {
	token, err := r.decoder.Token()
	if err == nil && token != delimiter {
		return fmt.Errorf("%q is missing at byte %d", rune(delimiter), r.decoder.InputOffset())
	}
	return err
}

// part returns the text of the next value.
func (r *reader) part() (string, error) {
	var text json.RawMessage
	if err := r.decoder.Decode(&text); err != nil {
		return "", err
	}
	return string(text), checkPart(string(text))
}

// object decodes an object into a struct. The keys in lists have readers of their own.
func (r *reader) object(into any, lists map[string]func() error) error {
	if err := r.expect('{'); err != nil {
		return err
	}
	var keys []string
	for r.decoder.More() {
		token, err := r.decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if err := checkKey(key, keys); err != nil {
			return err
		}
		keys = append(keys, key)
		if readList := lists[key]; readList != nil {
			err = readList()
		} else {
			err = r.field(into, key)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return r.expect('}')
}

func (r *reader) field(into any, key string) error {
	text, err := r.part()
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(`{"`+key+`":`+text+`}`), into)
}

func list[T any](r *reader, into *[]T, most int, decodeOne func(*reader, *T) error) error {
	if err := r.expect('['); err != nil {
		return err
	}
	*into = []T{}
	for r.decoder.More() {
		if len(*into) == most {
			return fmt.Errorf("there are more than %d", most)
		}
		var element T
		if err := decodeOne(r, &element); err != nil {
			return err
		}
		*into = append(*into, element)
	}
	return r.expect(']')
}

func decode[T any](r *reader, into *T) error {
	text, err := r.part()
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

func decodeRound(r *reader, round *tournament.ExportedRound) error {
	return r.object(round, map[string]func() error{
		"plays": func() error { return list(r, &round.Plays, tournament.MaxSeats, decodePlay) },
	})
}

// decodePlay keeps a play in less memory than its text takes.
func decodePlay(r *reader, play *tournament.ExportedPlay) error {
	const shortestGuess = len(`{"guess":1,"hint":"lower","ms":0}`)
	start := r.decoder.InputOffset()
	if err := decode(r, play); err != nil {
		return err
	}
	if len(play.Guesses) == 0 || len(play.Guesses)*shortestGuess > int(r.decoder.InputOffset()-start) {
		return errors.New("a play has no guesses, or incomplete ones")
	}
	play.Guesses = slices.Clone(play.Guesses) // without the room to grow
	return nil
}

// checkPart scans valid JSON for bad keys, and for more values than any real part
// has. The Decoder could list the keys too, but would triple the time of a check.
func checkPart(text string) error {
	if strings.Count(text, ",") > maxPartValues {
		return errors.New("one of its parts has too many values")
	}
	var keys []string // of the objects that are open
	var starts []int  // where each of those objects begins in keys
	var quoted string
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			starts = append(starts, len(keys))
		case '}':
			keys, starts = keys[:starts[len(starts)-1]], starts[:len(starts)-1]
		case '"':
			start := i + 1
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			quoted = text[start:i]
		case ':':
			if err := checkKey(quoted, keys[starts[len(starts)-1]:]); err != nil {
				return err
			}
			keys = append(keys, quoted)
		}
	}
	return nil
}

// checkKey guards against encoding/json, which ignores the case of a key and keeps
// its last value. A forger could show it one table, and other readers another.
func checkKey(key string, earlier []string) error {
	switch {
	case len(earlier) == maxKeys:
		return errors.New("an object has too many keys")
	case slices.Contains(earlier, key):
		return fmt.Errorf("the key %.40q appears twice", key)
	case strings.ContainsFunc(key, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }):
		return fmt.Errorf("the key %+.40q is not in plain lower case", key)
	}
	return nil
}
