package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes makes the Windows console act on escape sequences.
func enableEscapes(out *os.File) {
	var mode uint32
	if handle := windows.Handle(out.Fd()); windows.GetConsoleMode(handle, &mode) == nil {
		_ = windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	}
}
