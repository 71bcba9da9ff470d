package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"
)

// A release sets these with -ldflags -X. Other builds take what Go has stamped.
var releaseVersion, releaseCommit string

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Println("guess", version())
	return err
}

func version() string {
	var builtVersion, builtCommit string
	if build, ok := debug.ReadBuildInfo(); ok {
		builtVersion = strings.Trim(build.Main.Version, "()")
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				builtCommit = fmt.Sprintf("%.12s", setting.Value)
			}
		}
	}
	return fmt.Sprintf("%s (commit %s)", cmp.Or(releaseVersion, builtVersion, "devel"), cmp.Or(releaseCommit, builtCommit, "unknown"))
}
