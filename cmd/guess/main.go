// Command guess is a number-guessing server for SSH, telnet and browsers.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	Check   checkCommand   `cmd:"" help:"Check a student's program against the assignment."`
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
		name, value, _ := strings.Cut(setting, "=")
		if strings.HasPrefix(name, "GUESS_") && value == "" {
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
		if args[0] == "serve" {
			return exitBadSetting
		}
		return 2
	}
	if args[0] != "serve" { // which has a log for this
		for _, warning := range unknownVariables(parser.Model) {
			fmt.Fprintln(os.Stderr, "guess:", warning)
		}
	}
	err = command.Run()
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err == nil {
		return 0
	}
	report := func() { fmt.Fprintln(os.Stderr, "guess:", strings.Join(strings.Fields(err.Error()), " ")) }
	if args[0] == "serve" {
		tryBriefly(report)
	} else {
		report()
	}
	if _, ok := errors.AsType[server.SettingError](err); ok {
		return exitBadSetting
	}
	return 1
}

// unknownVariables warns of each GUESS_ variable that no command reads. It shows
// no value, which could be a password.
func unknownVariables(app *kong.Application) (warnings []string) {
	var known []string
	for _, command := range app.Children {
		for _, flag := range command.Flags {
			known = append(known, flag.Envs...)
		}
	}
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if strings.HasPrefix(name, "GUESS_") && !strings.HasPrefix(name, "GUESS_TEST_") && !slices.Contains(known, name) {
			warnings = append(warnings, name+" is no setting, and is ignored; see guess serve --help")
		}
	}
	return warnings
}
