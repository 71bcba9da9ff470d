package players

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"guess.example.org/guess/server/store"
)

// userName makes SSH user names near the edges of what a name may be.
func userName(random *rand.Rand) string {
	pieces := []string{
		"anna", "mary", "jan", "-", "-", "_", " ", "2", "10", "m45v", "y03w", "x8r", "guest", "admin", "player",
		"é", "\u0301", "ß", "名", "я", "・", "´", "\xff", "\x00", "\x1b[0m", "ﷺ", "abcdefghijklmnopqrs",
	}
	var name strings.Builder
	for range random.IntN(6) {
		name.WriteString(pieces[random.IntN(len(pieces))])
	}
	return name.String()
}

func TestEveryKeyGetsAValidNameOfItsOwn(t *testing.T) {
	db, err := store.OpenMemory()
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	registry := NewRegistry(db, nil)
	users := []string{"anna-mary-jan", "anna-mary-ja", "m45vy03wx8r", "abcdefghijklmnopqrst"}
	for random := rand.New(rand.NewPCG(1, 2)); len(users) < 150; {
		users = append(users, userName(random))
	}
	holders := map[string]string{}
	for i, user := range users {
		for twin := range 11 { // the eleventh has a number of two digits
			key := fmt.Sprint("SHA256:", i, "/", twin)
			player, err := registry.ForKey(key, user)
			if err != nil {
				t.Fatalf("key %d of user %q: %v", twin, user, err)
			}
			found, err := Find(db.Reader, player.Name)
			if err != nil || found != player {
				t.Fatalf("user %q became %q, who cannot be looked up: %v", user, player.Name, err)
			}
			if other := holders[NameKey(player.Name)]; other != "" {
				t.Fatalf("%s and %s are both %q", key, other, player.Name)
			}
			holders[NameKey(player.Name)] = key
		}
	}
}

func TestUnlinkTakesANumberBeforeAFingerprint(t *testing.T) {
	keys := []store.Key{{Fingerprint: "SHA256:2abc"}, {Fingerprint: "SHA256:xyz"}, {Fingerprint: "SHA256:3xy"}}
	for typed, want := range map[string]string{
		"2": "[SHA256:xyz]", "2a": "[SHA256:2abc]", "SHA256:3": "[SHA256:3xy]", "4": "[]", "0": "[]", "": "[]", "SHA256:": "[]",
	} {
		var got []string
		for _, key := range matchKeys(keys, typed) {
			got = append(got, key.Fingerprint)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q matches %v, want %s", typed, got, want)
		}
	}
}
