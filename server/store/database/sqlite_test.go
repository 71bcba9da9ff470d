package database

import (
	"testing"
	"testing/fstest"
)

func TestCommitsWaitForTheDiskOnEverySystem(t *testing.T) {
	db, err := OpenSQLite(t.TempDir(), fstest.MapFS{"migrations/001.sql": {Data: []byte("CREATE TABLE t (n)")}})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for pragma, want := range map[string]int{"synchronous": 2, "fullfsync": 1} {
		var got int
		if err := db.pool.QueryRow("PRAGMA " + pragma).Scan(&got); err != nil || got != want {
			t.Errorf("%s is %d (%v), want %d", pragma, got, err, want)
		}
	}
}
