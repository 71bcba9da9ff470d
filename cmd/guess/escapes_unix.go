//go:build unix

package main

import "os"

// enableEscapes has nothing to do: these terminals always act on them.
func enableEscapes(*os.File) {}
