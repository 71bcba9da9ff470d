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

	postgresSetups = []string{"PostgreSQL, one node", "PostgreSQL, two nodes"}
)

func atMost(ratio float64) goal { return goal{ratio: ratio} }

func allRows() []row {
	return slices.Concat(bystanderRows("SQLite", 0), bystanderRows("PostgreSQL", 1), playRows(), connectRows(), roomRows(), queryRows("SQLite", 0), queryRows("PostgreSQL", 1), bulkRows())
}

func bystanderRows(database string, postgresNodes int) (rows []row) {
	on := func(name string, c content, load func(*bystanders) error) *trial {
		return &trial{name + " on " + database, setup{postgresNodes: postgresNodes, content: c}, withBystanders(load)}
	}
	var (
		leaving = on("a veteran leaves", content{players: 1, veteranGames: scaled(1_000_000)}, farewell)
		large   = on("a room of 2,000 ends", content{players: scaled(2000), seats: scaled(2000)}, finale)
		tenth   = on("a room of 200 ends", content{players: scaled(200), seats: scaled(200)}, finale)
		greedy  = on("a greedy client", content{players: scaled(10_000)}, greed)
	)
	greedy.setup.throttled = true
	waiting := func(while string, t *trial, phase string) {
		rows = append(rows, row{database + ": reply time while " + while, t.of(phase, slowReply), "quiet", t.of(quiet, slowReply), goal{ratio: 3, under: 0.05}})
	}
	for _, phase := range []string{exported, linked, forgotten} {
		waiting("a player with 1,000,000 games is "+phase, leaving, phase)
	}
	for _, step := range [][2]string{{roomLoaded, "loaded"}, {roomEnded, "ended"}, {exported, "exported"}} {
		phase, name := step[0], "a room of 2,000 by 100 rounds is "+step[1]
		waiting(name, large, phase)
		rows = append(rows,
			row{name: database + ": time until " + name, ours: large.of(phase, wall)},
			versus(database+": time until "+name+", beside a tenth", phase, wall, large, "a tenth", tenth, atMost(12)),
			row{name: database + ": peak memory while " + name, ours: large.of(phase, memory), goal: goal{under: 150 << 20}},
		)
	}
	for _, loop := range [][2]string{{loopedBoard, "`top --limit 10000`"}, {loopedPage, "`/api/top?limit=10000`"}} {
		phase, name := loop[0], "a client loops "+loop[1]
		waiting(name, greedy, phase)
		rows = append(rows, row{name: database + ": share of a core while " + name, ours: greedy.of(phase, share), goal: goal{under: 0.25}})
	}
	if postgresNodes == 0 {
		slow := &trial{"a slow disk", setup{slowDisk: true}, withBystanders(func(*bystanders) error { return nil })}
		rows = append(rows, row{database + ": reply time while every fsync takes 5 ms", slow.of(quiet, slowReply), "quiet", leaving.of(quiet, slowReply), goal{under: 4 * slowSync.Seconds()}})
	}
	return rows
}

func playRows() []row {
	play := func(name string, s setup, h habit) *trial { return &trial{name, s, playing(h)} }
	var (
		practising = play("practice", guess, habit{overSSH, practice, searching})
		storing    = play("stored play", guess, ordinary)
		onPlain    = play("play on plain", plain, ordinary)
		onWish     = play("play on wish", wish, ordinary)
		onFloor    = play("play on floor", floor, ordinary)
		telnet     = play("practice by telnet", guess, habit{overTelnet, practice, searching})
		onEcho     = play("play on echo", echo, habit{overTelnet, practice, searching})
		browser    = play("practice in a browser", guess, habit{inBrowser, practice, searching})
		alone      = &trial{"guess play", guess, playingAlone}
	)
	rows := []row{
		versus("CPU a guess: SSH, practice, paced", "paced", cpu, practising, "floor", onFloor, atMost(1.15)),
		versus("CPU a guess: SSH, practice, flat out", "flat out", cpu, practising, "floor", onFloor, noGoal),
		versus("CPU a guess: SSH, stored, paced", "paced", cpu, storing, "floor", onFloor, atMost(1.3)),
		versus("CPU a guess: SSH, stored, paced, beside wish", "paced", cpu, storing, "wish", onWish, noGoal),
		versus("CPU a guess: SSH, stored, flat out", "flat out", cpu, storing, "plain", onPlain, atMost(0.7)),
		versus("CPU a guess: telnet, practice, paced", "paced", cpu, telnet, "echo", onEcho, noGoal),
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
	for nodes, on := range postgresSetups {
		ours := play("stored play on "+on, setup{postgresNodes: nodes + 1}, ordinary)
		for _, phase := range []string{"flat out", "paced"} {
			rows = append(rows, versus("CPU a guess: "+on+", "+phase, phase, cpu, ours, "SQLite", storing, noGoal))
		}
		rows = append(rows, versus("time a guess, all players together: "+on+", flat out", "flat out", wall, ours, "SQLite", storing, noGoal))
	}
	return append(rows,
		versus("CPU a guess: `/terminal`, practice, paced", "paced", cpu, browser, "echo", onEcho, noGoal),
		row{name: "CPU a guess: `guess play`, flat out", ours: alone.of("flat out", cpu)},
		row{name: "CPU to connect by telnet and solve a fresh twist", ours: (&trial{"twists", guess, twisting}).of("start", cpu), goal: goal{under: 0.005}},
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
		versus("connect and leave: CPU, beside wish", "visit", cpu, connecting, "wish", &trial{"connect to wish", wish, look}, noGoal),
		versus("connect and leave: CPU, beside floor", "visit", cpu, connecting, "floor", &trial{"connect to floor", floor, look}, atMost(1.2)),
		versus("churn: CPU of a new player's one game", "visit", cpu, &trial{"churn", guess, churn}, "plain", &trial{"churn on plain", plain, churn}, noGoal),
		versus("300 at once: time to the last prompt", "rush", wall, &trial{"rush", guess, rush}, "plain", &trial{"rush on plain", plain, rush}, noGoal),
		versus("idle memory: SSH, beside wish", "idle", memory, idleSSH, "wish", &trial{"idle on wish", wish, idleSSH.load}, noGoal),
		versus("idle memory: SSH, beside plain", "idle", memory, idleSSH, "plain", &trial{"idle on plain", plain, idleSSH.load}, atMost(1)),
		versus("idle memory: telnet", "idle", memory, idleTelnet, "echo", idleEcho, goal{under: 16 << 10}),
		{name: "10,000 idle SSH sessions: share of a core", ours: held.of("idle", share), goal: goal{under: 0.01}},
		{name: "10,000 idle SSH sessions: memory", ours: held.of("idle", memory)},
	}
}

func roomRows() []row {
	var (
		small       = &trial{"room of 100", guess, contest(100, 0, "")}
		plainRounds = &trial{"room of 100 with no twists", guess, contest(100, 0, "--twists off")}
		onPage      = &trial{"the game page", guess, playingOnThePage}
		large       = &trial{"room of 1,000", guess, contest(1000, 0, "")}
		watched     = &trial{"watched room", guess, contest(100, 1000, "")}
		onFloor     = &trial{"a line to each on floor", floor, announcing}
	)
	rows := []row{
		versus("CPU a guess: room of 100, under twists", "play", cpu, small, "no twists", plainRounds, atMost(1.2)),
		versus("CPU a guess: the game page", "play", cpu, onPage, "room of 100", small, atMost(3)),
		{name: "the game page: bytes of the first load", ours: onPage.of("first load", size), goal: goal{under: 40 << 10}},
		versus("room of 1,000: CPU a guess", "play", cpu, large, "room of 100", small, atMost(2)),
		versus("room of 1,000: round start", "round start", wall, large, "floor", onFloor, atMost(2)),
	}
	for nodes, on := range postgresSetups {
		ours := &trial{"room of 1,000 on " + on, setup{postgresNodes: nodes + 1}, large.load}
		rows = append(rows,
			versus("room of 1,000 on "+on+": CPU a guess", "play", cpu, ours, "SQLite", large, noGoal),
			versus("room of 1,000 on "+on+": round start", "round start", wall, ours, "floor", onFloor, noGoal),
		)
	}
	for _, path := range roomPages {
		rows = append(rows, versus("room of 1,000: `"+path+"CODE`", path, wall, large, "room of 100", small, noGoal))
	}
	return append(rows,
		versus("room of 100, 1,000 watchers: CPU a guess", "play", cpu, watched, "unwatched", small, noGoal),
		versus("room of 100, 1,000 watchers: round start", "round start", wall, watched, "floor", onFloor, noGoal),
	)
}

// sizes returns a trial with 100,000 players, and one with a tenth of them.
func sizes(name string, s setup, load func(*probe) error) (large, small *trial) {
	big, tenth := s, s
	big.players, tenth.players = scaled(100_000), scaled(10_000)
	return &trial{name + ", 100,000 players", big, load}, &trial{name + ", 10,000 players", tenth, load}
}

func queryRows(database string, postgresNodes int) (rows []row) {
	large, small := sizes("queries on "+database, setup{postgresNodes: postgresNodes}, querying)
	add := func(name, phase string, g goal) {
		rows = append(rows, versus(database+", 100,000 players: "+name, phase, wall, large, "a tenth", small, g))
	}
	quick := goal{ratio: 2, under: 0.002}
	for _, q := range queries() {
		add("`"+q.text+"`", q.text, quick)
	}
	add("a player's place just after a game", "place", quick)
	add("the first `top` after a start", "cold", goal{under: 0.05})
	add("`group CODE` with 300 members", groupTable, goal{ratio: 2, under: 0.02})
	starting := row{name: database + ", 100,000 players: start-up", ours: large.of("start", wall), beside: "one player", goal: goal{ratio: 2, under: 0.5}}
	starting.peer = (&trial{"start on " + database, setup{postgresNodes: postgresNodes, content: content{players: 1}}, startUp}).of("start", wall)
	return append(rows, starting)
}

// bulkRows allow the 15% that counts as noise on top of tenfold time and equal memory.
func bulkRows() (rows []row) {
	large, small := sizes("exports and backup", setup{admin: true}, copying)
	for _, phase := range []string{exportCSV, exportJSON, backup} {
		rows = append(rows,
			versus("`"+phase+"`, 1,000,000 games: time", phase, wall, large, "a tenth", small, atMost(11.5)),
			versus("`"+phase+"`, 1,000,000 games: peak memory", phase, memory, large, "a tenth", small, atMost(1.15)),
		)
	}
	large, small = &trial{"proof of 1,000", guess, proving(1000)}, &trial{"proof of 100", guess, proving(100)}
	return append(rows,
		versus("`"+roomExport+"`, 1,000 players: time", roomExport, wall, large, "a tenth", small, atMost(11.5)),
		versus("`"+verify+"`, 1,000 players: time", verify, wall, large, "a tenth", small, atMost(11.5)),
		row{"`" + verify + "`, 1,000 players: peak memory", large.of(verify, memory), "the file", large.of(roomExport, size), goal{ratio: 3, plus: 30 << 20}},
	)
}
