package main

import (
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"guess.example.org/guess/game/tournament/verify"
	"guess.example.org/guess/server/console"
)

type verifyCommand struct {
	File string `arg:"" help:"The JSON of room CODE export, or - for standard input."`
}

func (c *verifyCommand) Run() (err error) {
	file := os.Stdin
	if c.File != "-" {
		if file, err = os.Open(c.File); err != nil {
			return err
		}
		defer file.Close()
	}
	if info, err := file.Stat(); err == nil && info.Size() > verify.MaxBytes {
		return fmt.Errorf("%s is not checked: %w", c.File, verify.ErrTooLong)
	}
	// PowerShell and Notepad save with a byte-order mark, or as UTF-16.
	export, err := verify.Export(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return fmt.Errorf("%s does not hold: %w", c.File, err)
	}
	fmt.Printf("%s holds (room: %s, players: %d, rounds: %d).\n", c.File, console.Plain(export.Code), len(export.Standings), len(export.Rounds))
	fmt.Printf("Compare these with what the room was shown:\nSeed hash: %s\nDigest: %s\n", export.SeedHash, export.Digest)
	if export.NamesDigest != "" {
		fmt.Printf("Names digest: %s\n", export.NamesDigest)
	}
	return nil
}
