package tournament

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// readExport accepts only a text that every JSON reader takes the same way.
func readExport(text []byte) (export Export, err error) {
	if err := json.Unmarshal(text, &export); err != nil {
		return export, fmt.Errorf("this is no tournament export in JSON: %w", err)
	}
	switch {
	case export.Format < 1:
		return export, errors.New("this is no tournament export: it has no format number")
	case export.Format != ExportFormat:
		return export, fmt.Errorf("this export has format %d, which needs a newer guess", export.Format)
	}
	return export, checkKeys(string(text))
}

// checkKeys scans valid JSON. encoding/json ignores the case of a key and keeps
// its last value, so a forger could show it one table and other readers another.
// Its Decoder could list the keys too, but would triple the time of a check.
func checkKeys(text string) error {
	var objects []map[string]bool // the keys so far of each that is open
	var quoted string
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			objects = append(objects, map[string]bool{})
		case '}':
			objects = objects[:len(objects)-1]
		case '"':
			start := i + 1
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			quoted = text[start:i]
		case ':':
			keys := objects[len(objects)-1]
			if keys[quoted] {
				return fmt.Errorf("the key %.40q appears twice", quoted)
			}
			if strings.ContainsFunc(quoted, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }) {
				return fmt.Errorf("the key %+.40q is not in plain lower case", quoted)
			}
			keys[quoted] = true
		}
	}
	return nil
}
