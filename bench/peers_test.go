package main

import (
	"cmp"
	"fmt"
	"testing"
)

// Each server must give hints that lead to its secrets, and count as the player does.
func TestEveryServerPlaysClassic(t *testing.T) {
	l, err := newLab(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer l.close()
	for name, server := range map[string]struct {
		setup setup
		way   way
	}{"guess": {guess, overSSH}, "wish": {wish, overSSH}, "plain": {plain, overSSH}, "floor": {floor, overSSH}, "echo": {echo, overTelnet}} {
		series := func(p *probe) error {
			player, err := habit{server.way, stored, searching}.arrive(p, 1)
			for err == nil && player.won < 19 {
				err = player.playOn()
			}
			if err != nil {
				return err
			}
			return cmp.Or(player.finish(flatOut), player.expect("Do you want to play again?"), player.send("no"),
				player.expect("total games   = 20", fmt.Sprint("total guesses = ", player.guesses), "max guesses"))
		}
		if err := (&probe{lab: l, trial: &trial{name, server.setup, series}}).run(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
