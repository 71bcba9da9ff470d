// Command guess is a number-guessing server for SSH, telnet and browsers.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/adrg/xdg"
	"github.com/alecthomas/kong"

	"guess.example.org/guess/server"
)

type cli struct {
	Serve   serveCommand   `cmd:"" help:"Run the server."`
	Play    playCommand    `cmd:"" help:"Play in this terminal, with no server. Nothing is stored." passthrough:""`
	Backup  backupCommand  `cmd:"" help:"Copy the embedded database, also while serving."`
	Restore restoreCommand `cmd:"" help:"Put a backup in place of the embedded database."`
	Move    moveCommand    `cmd:"" help:"Copy the embedded database into an empty PostgreSQL."`
	Verify  verifyCommand  `cmd:"" help:"Recompute a tournament from its export."`
	Health  healthCommand  `cmd:"" help:"Ask a server on this machine whether it can store results."`
	Version versionCommand `cmd:"" help:"Show the version and commit."`
}

// dataFlag is shared by the commands that use the data folder.
type dataFlag struct {
	Data string `env:"GUESS_DATA" placeholder:"DIR" type:"path" default:"${data}" help:"Folder of the host key and the embedded database (${default})."`
}

// An exitStatus ends the program with nothing more to say.
type exitStatus int

func (e exitStatus) Error() string { return "exit status " + strconv.Itoa(int(e)) }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	for _, setting := range os.Environ() {
		if name, value, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "GUESS_") && value == "" {
			_ = os.Unsetenv(name) // kong would take it for a value
		}
	}
	limits := server.DefaultLimits
	parser := kong.Must(&cli{},
		kong.Name("guess"),
		kong.Description("A number-guessing server for SSH, telnet and browsers."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{
			"data":        filepath.Join(xdg.StateHome, "guess"),
			"connections": strconv.Itoa(limits.Connections), "per_address": strconv.Itoa(limits.PerAddress),
			"rate": strconv.Itoa(limits.Rate), "idle": limits.Idle.String(),
		},
	)
	if len(args) == 0 || args[0] == "help" {
		args = append(args[min(1, len(args)):], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "guess: %s (see guess --help)\n", err)
		return 2
	}
	err = command.Run()
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "guess:", strings.Join(strings.Fields(err.Error()), " "))
		return 1
	}
	return 0
}
