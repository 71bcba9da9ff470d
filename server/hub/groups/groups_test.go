package groups

import (
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/server/store"
)

func TestLimits(t *testing.T) {
	db, err := store.OpenMemory()
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	wantRefusal := func(err error, reason string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
	now := time.Now()
	err = db.Write(func(tx store.Tx) error {
		owner, err := tx.AddPlayer(store.Name{Text: "owner", Key: "owner"}, "", now)
		g := store.Group{Title: "Lab", Owner: owner.ID}
		for i := 0; i < maxGroups && err == nil; i++ {
			g, err = Create(tx, g, now)
		}
		for player := int64(1); player < maxMembers && err == nil; player++ {
			err = tx.AddMember(g.Code, player, false, now)
		}
		if err == nil {
			_, err = Join(tx, g.Code, maxMembers, false, now)
		}
		if err != nil {
			return err
		}
		_, err = Create(tx, g, now)
		wantRefusal(err, "100 groups")
		_, err = Join(tx, g.Code, maxMembers+1, false, now)
		wantRefusal(err, "full, with 2000")
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
