package main

import "slices"

// A row sets a figure of guess beside one of a peer, or of guess at another size.
type row struct {
	name   string
	ours   figure
	beside string
	peer   figure
	goal   goal
}

// versus is a row for the same figure of two trials.
func versus(name, phase string, m metric, ours *trial, beside string, peer *trial, g goal) row {
	return row{name, ours.of(phase, m), beside, peer.of(phase, m), g}
}

var (
	guess = setup{}
	wish  = setup{peer: "wish"}
	plain = setup{peer: "plain"}
	floor = setup{peer: "floor"}
	echo  = setup{peer: "echo"}

	ordinary = habit{overSSH, stored, searching}
	noGoal   goal
)

func atMost(ratio float64) goal { return goal{ratio: ratio} }

func allRows() []row { return slices.Concat(playRows(), connectRows()) }

func playRows() []row {
	play := func(name string, s setup, h habit) *trial { return &trial{name, s, playing(h)} }
	var (
		practising = play("practice", guess, habit{overSSH, practice, searching})
		storing    = play("stored play", guess, ordinary)
		onPlain    = play("play on plain", plain, ordinary)
		onWish     = play("play on wish", wish, ordinary)
		telnet     = play("practice by telnet", guess, habit{overTelnet, practice, searching})
		onEcho     = play("play on echo", echo, habit{overTelnet, practice, searching})
		alone      = &trial{"guess play", guess, playingAlone}
	)
	rows := []row{
		versus("CPU a guess: SSH, practice, flat out", "flat out", cpu, practising, "plain", onPlain, atMost(0.5)),
		versus("CPU a guess: SSH, practice, paced", "paced", cpu, practising, "plain", onPlain, atMost(0.65)),
		versus("CPU a guess: SSH, stored, flat out", "flat out", cpu, storing, "plain", onPlain, atMost(0.7)),
		versus("CPU a guess: SSH, stored, paced", "paced", cpu, storing, "wish", onWish, atMost(0.25)),
		versus("CPU a guess: telnet, practice, paced", "paced", cpu, telnet, "echo", onEcho, atMost(1.3)),
	}
	for _, other := range []struct {
		name  string
		habit habit
	}{
		{"no PTY", habit{withoutPTY, stored, searching}},
		{"key by key", habit{overSSH, stored, keyByKey}},
		{"pasted", habit{overSSH, stored, pasting}},
		{"sloppy", habit{overSSH, stored, sloppy}},
	} {
		ours, peer := play(other.name, guess, other.habit), play(other.name+" on plain", plain, other.habit)
		rows = append(rows, versus("CPU a guess: SSH, stored, paced, "+other.name, "paced", cpu, ours, "plain", peer, noGoal))
	}
	return append(rows,
		row{name: "CPU a guess: `guess play`, flat out", ours: alone.of("flat out", cpu)},
		row{name: "start-up: `guess play`", ours: alone.of("start", wall)},
	)
}

func connectRows() []row {
	var (
		look, churn = visiting(justLooking), visiting(oneGame)
		connecting  = &trial{"connect", guess, look}
		idleSSH     = &trial{"idle SSH", guess, idling(ordinary)}
		idleTelnet  = &trial{"idle telnet", guess, idling(habit{way: overTelnet, command: stored})}
		idleEcho    = &trial{"idle on echo", echo, idleTelnet.load}
		held        = &trial{"10,000 idle", guess, holding}
	)
	return []row{
		versus("connect and leave: CPU, beside wish", "visit", cpu, connecting, "wish", &trial{"connect to wish", wish, look}, atMost(0.45)),
		versus("connect and leave: CPU, beside floor", "visit", cpu, connecting, "floor", &trial{"connect to floor", floor, look}, atMost(1.2)),
		versus("churn: CPU of a new player's one game", "visit", cpu, &trial{"churn", guess, churn}, "plain", &trial{"churn on plain", plain, churn}, noGoal),
		versus("300 at once: time to the last prompt", "rush", wall, &trial{"rush", guess, rush}, "plain", &trial{"rush on plain", plain, rush}, noGoal),
		versus("idle memory: SSH, beside wish", "idle", memory, idleSSH, "wish", &trial{"idle on wish", wish, idleSSH.load}, atMost(0.1)),
		versus("idle memory: SSH, beside plain", "idle", memory, idleSSH, "plain", &trial{"idle on plain", plain, idleSSH.load}, atMost(1)),
		versus("idle memory: telnet", "idle", memory, idleTelnet, "echo", idleEcho, goal{under: 16 << 10}),
		{name: "10,000 idle SSH sessions: share of a core", ours: held.of("idle", share), goal: goal{under: 0.01}},
		{name: "10,000 idle SSH sessions: memory", ours: held.of("idle", memory)},
	}
}
