package game

// Mode names a game in results and logs.
type Mode string

// The modes that produce results.
const (
	ModeClassic    Mode = "classic"
	ModeGuesser    Mode = "guesser"
	ModeAdventure  Mode = "adventure"
	ModeNine       Mode = "nine"
	ModeTournament Mode = "tournament"
	ModeTwist      Mode = "twist"
	ModeDaily      Mode = "daily"
)

// ModeInfo is what the rest of the program needs to know about a mode.
type ModeInfo struct {
	Mode Mode
	// HasTotals is set if its games are stored and counted. The others are practice.
	HasTotals bool
	HasBoard  bool
	// RankedFrom is the finished games that it takes to rank on its board.
	RankedFrom int
	// ComputerGuesses is set if the player keeps the secret.
	ComputerGuesses bool
	// HasWaste is set if the waste of its games says something about the player.
	HasWaste bool
}

// Modes describes every mode, in the order in which they are shown.
var Modes = []ModeInfo{
	{Mode: ModeClassic, HasTotals: true, HasBoard: true, RankedFrom: 5, HasWaste: true},
	{Mode: ModeGuesser, HasTotals: true, ComputerGuesses: true},
	{Mode: ModeNine, HasTotals: true, HasBoard: true, RankedFrom: 5, HasWaste: true},
	{Mode: ModeTournament, HasTotals: true, HasWaste: true},
	{Mode: ModeDaily, HasTotals: true, HasBoard: true, RankedFrom: 1, HasWaste: true},
	{Mode: ModeTwist, HasWaste: true},
	{Mode: ModeAdventure, ComputerGuesses: true},
}

// Info returns the mode's row of Modes, or the zero value if there is no such mode.
func (m Mode) Info() ModeInfo {
	for _, info := range Modes {
		if info.Mode == m {
			return info
		}
	}
	return ModeInfo{}
}
