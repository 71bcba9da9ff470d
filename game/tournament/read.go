package tournament

import (
	"bytes"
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
	return export, checkKeys(json.NewDecoder(bytes.NewReader(text)))
}

// checkKeys walks one value. encoding/json ignores the case of a key and keeps
// its last value, so a forger could show it one table and other readers another.
func checkKeys(decoder *json.Decoder) error {
	token, err := decoder.Token()
	opening, nests := token.(json.Delim)
	if !nests {
		return err
	}
	seen := map[string]bool{}
	for decoder.More() {
		if opening == '{' {
			token, err := decoder.Token()
			key, _ := token.(string)
			switch {
			case err != nil:
				return err
			case seen[key]:
				return fmt.Errorf("the key %.40q appears twice", key)
			case strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") != "":
				return fmt.Errorf("the key %+.40q is not in plain lower case", key)
			}
			seen[key] = true
		}
		if err := checkKeys(decoder); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}
