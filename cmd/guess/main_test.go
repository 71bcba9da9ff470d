package main

import (
	"testing"

	"guess.example.org/guess/server/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }
