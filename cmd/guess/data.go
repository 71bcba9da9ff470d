package main

import (
	"errors"
	"fmt"

	"guess.example.org/guess/hostkeys"
	"guess.example.org/guess/server/store"
)

type backupCommand struct {
	dataFlag
	DB   string `env:"GUESS_DB" hidden:""`
	File string `arg:"" help:"Where to write the copy. It must not exist yet."`
}

func (c *backupCommand) Run() error {
	if c.DB != "" {
		return errors.New("GUESS_DB is set, so the embedded database is not the one in use; back PostgreSQL up with pg_dump")
	}
	if err := store.Backup(c.Data, c.File); err != nil {
		return err
	}
	fmt.Printf("Wrote %s. Keep the host key beside it: %s\n", c.File, hostkeys.Path(c.Data))
	return nil
}

type moveCommand struct {
	dataFlag
	DB string `env:"GUESS_DB" required:"" placeholder:"URL" help:"The empty PostgreSQL database, as postgres://..."`
}

func (c *moveCommand) Run() error {
	if err := store.Exists(c.Data); err != nil {
		return err
	}
	source, err := store.OpenSQLite(c.Data)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := store.OpenPostgres(c.DB)
	if err != nil {
		return err
	}
	defer target.Close()
	rows, err := source.CopyTo(target)
	if err != nil {
		return err
	}
	fmt.Printf("Copied it all (players: %d, games: %d, rooms: %d). The embedded database is unchanged.\n", rows["players"], rows["games"], rows["rooms"])
	return nil
}
