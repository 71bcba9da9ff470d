//go:build unix && !linux

package main

// adoptStrays does nothing here: only the program's process group can be killed.
func adoptStrays() (kill func()) { return func() {} }
