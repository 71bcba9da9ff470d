package results

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

const spoolPattern = "unsaved-games-*.json"

// A spool is the files in which games wait for the database. A file appears whole
// and never changes, and storing a game twice is harmless, so nodes that share a
// folder need no lock.
type spool struct {
	dir   string
	files []string
}

// load takes over the files that are in the folder, oldest first.
func (s *spool) load() ([]Entry, error) {
	if s.dir == "" {
		return nil, nil
	}
	names, err := fs.Glob(os.DirFS(s.dir), spoolPattern)
	if err != nil {
		return nil, err
	}
	var all []Entry
	for _, name := range names {
		path := filepath.Join(s.dir, name)
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) { // another node has stored its games
			continue
		}
		if err != nil {
			return nil, err
		}
		var entries []Entry
		if err := json.Unmarshal(text, &entries); err != nil {
			return nil, fmt.Errorf("%s is damaged; mend it or move it away: %w", path, err)
		}
		all, s.files = append(all, entries...), append(s.files, path)
	}
	return all, nil
}

// write returns once a new file with the entries is on disk.
func (s *spool) write(entries []Entry) error {
	if s.dir == "" {
		return errors.New("there is no data folder")
	}
	file, err := os.CreateTemp(s.dir, "unsaved-games-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) // it is still there only after a failure
	if err := errors.Join(json.NewEncoder(file).Encode(entries), file.Sync(), file.Close()); err != nil {
		return err
	}
	path := filepath.Join(s.dir, fmt.Sprintf("unsaved-games-%d-%.8s.json", time.Now().UnixNano(), rand.Text()))
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	s.files = append(s.files, path)
	return syncDir(s.dir)
}

// syncDir makes a rename durable. Windows cannot do that for a folder.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (s *spool) clear() error {
	for len(s.files) > 0 {
		if err := os.Remove(s.files[0]); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.files = s.files[1:]
	}
	return nil
}
