package groups

import (
	"slices"

	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/store"
)

// A Standing is a member's row of the season. Equal points share a rank.
type Standing struct {
	Rank   int    `json:"rank"`
	Name   string `json:"name"`
	Points int    `json:"points"`
	Nights int    `json:"nights"`
}

// Season ranks the members who have played in a group's finished rooms.
func Season(db *store.Store, list *rooms.List, g store.Group) ([]Standing, error) {
	uncounted, err := db.RoomsWithoutPoints(g.Code)
	if err != nil {
		return nil, err
	}
	for _, code := range uncounted {
		if err := countNight(db, list, code); err != nil {
			return nil, err
		}
	}
	points, nights := map[int64]int{}, map[int64]int{}
	err = db.EachNight(g.Code, func(night store.Points) {
		for player, won := range night {
			points[player] += won
			nights[player]++
		}
	})
	if err != nil {
		return nil, err
	}
	members, err := db.Members(g.Code)
	season := []Standing{}
	for _, member := range members {
		if nights[member.Player] > 0 {
			season = append(season, Standing{Name: member.Name, Points: points[member.Player], Nights: nights[member.Player]})
		}
	}
	slices.SortStableFunc(season, func(a, b Standing) int { return b.Points - a.Points })
	for i := range season {
		season[i].Rank = i + 1
		if i > 0 && season[i].Points == season[i-1].Points {
			season[i].Rank = season[i-1].Rank
		}
	}
	return season, err
}

// countNight stores a room's points if it has finished, so that it is read only once.
func countNight(db *store.Store, list *rooms.List, code string) error {
	room, err := list.Open(code)
	if err != nil {
		return err
	}
	defer room.Close()
	points, finished := room.SeasonPoints()
	if !finished {
		return nil
	}
	return db.Write(func(tx store.Tx) error { return tx.SetPoints(code, points) })
}
