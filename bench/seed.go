package main

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

const gamesEach = 10

// content is what a database holds from the start.
type content struct {
	// players have gamesEach games, all of today.
	players int
	// veteranGames are those of one more player.
	veteranGames int
	// seats is the size of a room that is in the last of its 100 rounds.
	seats int
}

// isUsedUp reports whether a trial changes the content, and so needs a copy of its own.
func (c content) isUsedUp() bool { return c.veteranGames > 0 || c.seats > 0 }

// once makes each seeded database one time only.
func (l *lab) once(s setup, seed func() (string, error)) (place string, err error) {
	place = l.seeded[s]
	if place == "" {
		began := time.Now()
		if place, err = seed(); err == nil {
			l.seeded[s] = place
			log.Printf("seeded %+v (%.1f s)", s.content, time.Since(began).Seconds())
		}
	}
	return place, err
}

// sqliteWith returns a data folder with some content.
func (l *lab) sqliteWith(c content) (string, error) {
	return l.once(setup{content: c}, func() (string, error) {
		dir, err := os.MkdirTemp(l.dir, "seeded")
		if err != nil {
			return "", err
		}
		db, err := store.OpenSQLite(dir)
		if err != nil {
			return "", err
		}
		var ids []int64
		err = db.Write(func(tx store.Tx) (err error) {
			ids, err = addPlayers(tx, c.players)
			return err
		})
		if err == nil {
			err = db.Write(func(tx store.Tx) error { return addGames(tx, ids) })
		}
		if err == nil && c.veteranGames > 0 {
			err = db.Write(func(tx store.Tx) error { return addVeteran(tx, c.veteranGames) })
		}
		if err == nil && c.seats > 0 {
			err = db.Write(func(tx store.Tx) error { return addRoom(tx, ids[:c.seats]) })
		}
		err = errors.Join(err, db.Tally(l.ctx), db.Close())
		// See finale.
		return dir, errors.Join(err, runSQL("sqlite", store.Path(dir), "UPDATE rooms SET finished = 1"))
	})
}

func addPlayers(tx store.Tx, count int) (ids []int64, err error) {
	ids = make([]int64, count)
	for who := 0; who < count && err == nil; who++ {
		ids[who], err = addPlayer(tx, who)
	}
	return ids, err
}

func addPlayer(tx store.Tx, who int) (id int64, err error) {
	player, err := tx.AddPlayer(store.Name{Text: nameOf(who), Key: nameOf(who)}, "", time.Now())
	if err != nil {
		return 0, err
	}
	fingerprint := fmt.Sprintf("SHA256:%043d", who) // the others never connect
	if who == host || who == veteran {
		fingerprint = access.Fingerprint(keyOf(who).PublicKey())
	}
	return player.ID, tx.AddKey(player.ID, fingerprint, time.Now())
}

func addVeteran(tx store.Tx, count int) error {
	id, err := addPlayer(tx, veteran)
	for first := 0; first < count && err == nil; first += store.Piece {
		games := make([]scores.Game, min(store.Piece, count-first))
		for i := range games {
			games[i] = scores.NewGame(fmt.Sprintf("v%025x", first+i), id, randomGame(), false, time.Now())
		}
		err = tx.AddGames(games)
	}
	return err
}

const seededRoom = "BCDFG"

// addRoom stores a room that is paused in its last round. Everybody has won all
// the others, and the first player is its host.
func addRoom(tx store.Tx, players []int64) (err error) {
	settings := tournament.Defaults
	settings.Rounds = tournament.MaxRounds
	now, stored := time.Now().UnixMilli(), 0
	state := tournament.New(settings, "seed")
	var events []tournament.Event
	apply := func(e tournament.Event) {
		e.At = now
		events, err = append(events, e), cmp.Or(err, state.Apply(e))
	}
	command := func(kind tournament.Kind) { apply(tournament.Event{Kind: kind, By: tournament.PlayerID(players[0])}) }
	const holder = "0123456789abcdef/1"
	for _, id := range players {
		apply(tournament.Event{Kind: tournament.Sit, Player: tournament.PlayerID(id), Holder: holder})
	}
	command(tournament.Start)
	for round := 1; round <= settings.Rounds && err == nil; round++ {
		command(tournament.Next)
		for _, seat := range state.Seats {
			for err == nil && round < settings.Rounds && !seat.Play(round).Done() {
				hunt := state.Hunt(seat, round)
				apply(tournament.Event{Kind: tournament.Guess, Player: seat.Player, Holder: holder, Round: round, Turn: len(hunt.Guesses) + 1, Number: hunt.Left.Median()})
			}
		}
		if round == settings.Rounds {
			command(tournament.Pause)
		}
		err = cmp.Or(err, tx.AddEvents(seededRoom, stored, events))
		stored, events = stored+len(events), events[:0]
	}
	_, addErr := tx.AddRoom(store.Room{Code: seededRoom, Host: players[0], Settings: settings, Seed: state.Seed, CreatedAt: now})
	return cmp.Or(err, addErr)
}

// addGames gives each player their games. Players come 50 at a time, as a class
// does, and the games of those are in random order.
func addGames(tx store.Tx, players []int64) error {
	for class := range slices.Chunk(players, 50) {
		games := make([]scores.Game, gamesEach*len(class))
		for i, place := range rand.Perm(len(games)) {
			games[place] = scores.NewGame(fmt.Sprintf("%016x%010x", class[0], place), class[i%len(class)], randomGame(), false, time.Now())
		}
		if err := tx.AddGames(games); err != nil {
			return err
		}
	}
	return nil
}

func randomGame() game.Result {
	hunt := game.NewHunt(classicSpan, 1+rand.IntN(game.ClassicMax))
	for !hunt.Over() {
		hunt.Guess(hunt.Left.Low + rand.IntN(hunt.Left.Size()))
	}
	return game.Result{Mode: game.ModeClassic, Hunt: hunt}
}

// postgresWith returns the URL of a database: a new one, or a copy of sqliteWith's.
func (l *lab) postgresWith(c content) (url string, err error) {
	if l.postgres == nil {
		postgres, err := servertest.LaunchPostgres()
		if err != nil {
			return "", err
		}
		l.postgres = postgres
	}
	if c.players == 0 {
		return l.postgres.CreateDatabase()
	}
	url, err = l.once(setup{postgresNodes: 1, content: c}, func() (string, error) { return l.moveToPostgres(c) })
	if err != nil || !c.isUsedUp() {
		return url, err
	}
	server, original := path.Split(url)
	name := fmt.Sprint("copy", rand.Uint32())
	return server + name, runSQL("pgx", server+"postgres", "CREATE DATABASE "+name+" STRATEGY FILE_COPY TEMPLATE "+original)
}

func (l *lab) moveToPostgres(c content) (url string, err error) {
	data, err := l.sqliteWith(c)
	if err != nil {
		return "", err
	}
	if url, err = l.postgres.CreateDatabase(); err != nil {
		return "", err
	}
	if _, err := store.Move(data, url); err != nil {
		return "", err
	}
	// PostgreSQL would soon do these by itself, during some other trial.
	err = runSQL("pgx", url, "VACUUM ANALYZE", "CHECKPOINT")
	return url, errors.Join(err, os.Remove(filepath.Join(data, "guess.moved")))
}

func runSQL(driver, address string, statements ...string) error {
	db, err := sql.Open(driver, address)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if err == nil {
			_, err = db.Exec(statement)
		}
	}
	return errors.Join(err, db.Close())
}

// runSQL changes the trial's database behind the server's back.
func (p *probe) runSQL(statement string) error {
	if p.db != "" {
		return runSQL("pgx", p.db, statement)
	}
	return runSQL("sqlite", store.Path(p.data)+"?_pragma=busy_timeout(5000)", statement)
}

func (l *lab) postgresTime() (float64, error) {
	text, err := os.ReadFile(filepath.Join(l.postgres.Dir(), "postmaster.pid"))
	if err != nil {
		return 0, err
	}
	var pid int
	if _, err := fmt.Sscan(string(text), &pid); err != nil {
		return 0, err
	}
	return familyTime(pid)
}
