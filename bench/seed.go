package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

const gamesEach = 10

// once makes each seeded database one time only. Trials add next to nothing to it.
func (l *lab) once(s setup, seed func() (string, error)) (place string, err error) {
	if place = l.seeded[s]; place == "" {
		began := time.Now()
		if place, err = seed(); err == nil {
			l.seeded[s] = place
			log.Printf("seeded %d players (%.1f s)", s.players, time.Since(began).Seconds())
		}
	}
	return place, err
}

// sqliteWith returns a data folder with players who have all played today.
func (l *lab) sqliteWith(players int) (string, error) {
	return l.once(setup{players: players}, func() (string, error) {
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
			ids, err = addPlayers(tx, players)
			return err
		})
		for round := 0; round < gamesEach && err == nil; round++ {
			err = cmp.Or(l.ctx.Err(), db.Write(func(tx store.Tx) error { return addRound(tx, round, ids) }))
		}
		return dir, errors.Join(err, db.Tally(l.ctx), db.Close())
	})
}

func addPlayers(tx store.Tx, count int) (ids []int64, err error) {
	now := time.Now()
	for who := range count {
		player, err := tx.AddPlayer(store.Name{Text: nameOf(who), Key: nameOf(who)}, "", now)
		if err != nil {
			return nil, err
		}
		fingerprint := fmt.Sprintf("SHA256:%043d", who) // only the host connects
		if who == host {
			fingerprint = access.Fingerprint(keyOf(host).PublicKey())
		}
		if err := tx.AddKey(player.ID, fingerprint, now); err != nil {
			return nil, err
		}
		ids = append(ids, player.ID)
	}
	return ids, nil
}

// addRound gives each player a game, in random order: games that lay together
// by player would flatter every cache.
func addRound(tx store.Tx, round int, players []int64) error {
	now, games := time.Now(), make([]store.Game, len(players))
	for i, who := range rand.Perm(len(players)) {
		games[i] = store.NewGame(fmt.Sprintf("%026x", round*len(players)+i), players[who], randomGame(), false, now)
	}
	return tx.AddGames(games)
}

func randomGame() game.Result {
	hunt := game.NewHunt(classicSpan, 1+rand.IntN(game.ClassicMax))
	for !hunt.Over() {
		hunt.Guess(hunt.Left.Low + rand.IntN(hunt.Left.Size()))
	}
	return game.Result{Mode: game.ModeClassic, Hunt: hunt}
}

var errNoPostgres = errors.New("PostgreSQL is not installed")

// postgresWith returns the URL of a database: a new one, or a copy of sqliteWith's.
func (l *lab) postgresWith(players int) (string, error) {
	if l.postgres == nil {
		postgres, err := servertest.LaunchPostgres()
		if errors.Is(err, exec.ErrNotFound) {
			return "", errNoPostgres
		} else if err != nil {
			return "", err
		}
		l.postgres = postgres
	}
	if players == 0 {
		return l.postgres.CreateDatabase()
	}
	data, err := l.sqliteWith(players)
	if err != nil {
		return "", err
	}
	return l.once(setup{postgresNodes: 1, players: players}, func() (string, error) {
		url, err := l.postgres.CreateDatabase()
		if err != nil {
			return "", err
		}
		if output, err := exec.CommandContext(l.ctx, l.guess, "move", "--data", data, "--db", url).CombinedOutput(); err != nil {
			return "", fmt.Errorf("guess move: %w: %s", err, output)
		}
		return url, l.settlePostgres(url)
	})
}

// settlePostgres does now what PostgreSQL would soon do by itself, during some other trial.
func (l *lab) settlePostgres(url string) error {
	conn, err := pgx.Connect(l.ctx, url)
	if err != nil {
		return err
	}
	_, vacuumErr := conn.Exec(l.ctx, "VACUUM ANALYZE")
	_, err = conn.Exec(l.ctx, "CHECKPOINT")
	return errors.Join(vacuumErr, err, conn.Close(l.ctx))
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
