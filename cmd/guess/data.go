package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"guess.example.org/guess/hostkeys"
	"guess.example.org/guess/server/store"
)

// interruptible lets a command remove its unfinished copy when it is told to stop.
func interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

type backupCommand struct {
	dataFlag
	DB   string `env:"GUESS_DB" hidden:""`
	File string `arg:"" help:"Where to write the copy. It must not exist yet."`
}

func (c *backupCommand) Run() error {
	if c.DB != "" {
		return errors.New("GUESS_DB is set, so the embedded database is not the one in use; back PostgreSQL up with pg_dump")
	}
	ctx, stop := interruptible()
	defer stop()
	if err := store.Backup(ctx, c.Data, c.File); err != nil {
		return err
	}
	fmt.Printf("Wrote %s. Keep the host key beside it: %s\n", c.File, hostkeys.Path(c.Data))
	return nil
}

type restoreCommand struct {
	dataFlag
	DB   string `env:"GUESS_DB" hidden:""`
	File string `arg:"" help:"A file that guess backup wrote."`
}

func (c *restoreCommand) Run() error {
	if c.DB != "" {
		return errors.New("GUESS_DB is set, so the embedded database is not the one in use; restore PostgreSQL with pg_restore")
	}
	ctx, stop := interruptible()
	defer stop()
	previous, err := store.Restore(ctx, c.Data, c.File)
	if previous != "" {
		fmt.Printf("The database that was there is now in %s.\n", previous)
	}
	if err != nil {
		return err
	}
	fmt.Printf("Restored %s from %s.\n", store.Path(c.Data), c.File)
	if _, err := os.Stat(hostkeys.Path(c.Data)); err != nil {
		fmt.Printf("Copy the host key to %s too, or SSH clients will warn that the server has changed.\n", hostkeys.Path(c.Data))
	}
	return nil
}

type moveCommand struct {
	dataFlag
	DB string `env:"GUESS_DB" required:"" placeholder:"URL" help:"The empty PostgreSQL database, as postgres://..."`
}

func (c *moveCommand) Run() error {
	rows, err := store.Move(c.Data, c.DB)
	if err != nil {
		return err
	}
	fmt.Printf("Copied it all (players: %d, games: %d, rooms: %d). From now on, serve with GUESS_DB set.\n", rows["players"], rows["games"], rows["rooms"])
	return nil
}
