package phone_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	. "guess.example.org/guess/server/servertest"
)

func TestGuestsGamesBelongToTheBrowser(t *testing.T) {
	t.Parallel()
	node := Start(t)
	p := openPhone(t, node, "/play")
	for range 5 {
		Contains(t, p.start("classic"), "1 to 100")
		Contains(t, p.halve(), "Yes, it was", "Waste: 0.00", "Play again", "Take a name")
	}
	p.open("/")
	node = restart(t, node, p)
	passcode := p.Name("ada")
	Contains(t, p.open("/players/ada"), "<dt>games</dt><dd>5</dd>")

	for _, c := range []struct{ bring, want string }{{"", "Pick a game"}, {"on", "1 game came along."}} {
		other := openPhone(t, node, "/play")
		other.start("classic")
		other.halve()
		Contains(t, other.open("/me"), "Bring along")
		Contains(t, other.Post(http.StatusOK, "/me", "do", "login", "name", "ada", "passcode", passcode, "bring", c.bring), c.want)
	}
	Contains(t, p.open("/players/ada"), "<dt>games</dt><dd>6</dd>")
}

func TestGameIsStillThereOnReturn(t *testing.T) {
	t.Parallel()
	node := Start(t)
	p := openPhone(t, node, "/play")
	p.start("classic")
	miss := p.form("guess", " 0 ")
	Contains(t, miss(http.StatusOK), "<b>Higher</b> than 0", ">1 guess<")
	Contains(t, miss(http.StatusOK), ">1 guess<")
	Contains(t, p.form("guess", "5 0")(http.StatusBadRequest), "one whole number", ">1 guess<")

	restart(t, node, p)
	Contains(t, p.open("/play"), "<b>Higher</b> than 0", ">1 guess<")
	Contains(t, p.halve(), `class="costly"><span><b>0</b>`, "+1.00", "free: 37 to 64")
	WantAbsent(t, p.open("/me"), "Abandoned")

	p.start("classic")
	p.guess(0)
	late := p.form("guess", "50")
	Contains(t, p.open("/play?menu"), "Starting another gives it up")
	p.start("classic")
	Contains(t, late(http.StatusConflict), "no longer there")
	Contains(t, p.open("/me"), "Abandoned: 1")
}

func TestDailyHasOneTryAndABoard(t *testing.T) {
	t.Parallel()
	p := openPhone(t, Start(t), "/play")
	p.Name("ada")
	Contains(t, p.start("daily"), `class="rule`, `class="twist`)
	p.guess(0)
	Contains(t, p.start("daily"), ">1 guess<")
	Contains(t, p.halve(), "You are 1st of 1", "streak: 1 day", ">Share<")
	if !regexp.MustCompile(`id="share">Guess daily [\d-]+ \[x(&#43;|~|x)+\] waste [\d.]+\nhttp://[^<]*/play<`).MatchString(p.page) {
		t.Fatalf("no line to share in:\n%s", p.page)
	}
	WantAbsent(t, p.start("daily"), `id="guess"`, "Play again")
	Contains(t, p.open("/?mode=daily"), "Today's daily", `class="own" aria-current="true"><td>1</td>`)
}

func TestGuesserTakesThreeAnswers(t *testing.T) {
	t.Parallel()
	p := openPhone(t, Start(t), "/play")
	Contains(t, p.start("guesser"), "Is it <b>512</b>?")
	lower := p.form("hint", "lower")
	lower(http.StatusOK)
	Contains(t, lower(http.StatusOK), "Is it <b>256</b>?")
	for range 8 {
		p.submit("hint", "lower")
	}
	Contains(t, p.form("hint", "lower")(http.StatusBadRequest), "That cannot be", "Is it <b>1</b>?")
	Contains(t, p.submit("hint", "correct"), "I win! It was <b>1</b>", ">10 guesses<")
	WantAbsent(t, p.page, "Waste")
}

func TestGamePageIsLightAndAGuessIsOneRoundTrip(t *testing.T) {
	t.Parallel()
	p := openPhone(t, Start(t), "/play")
	size := len(p.start("twist"))
	for _, link := range staticAssets.FindAllStringSubmatch(p.page, -1) {
		size += len(p.Get(http.StatusOK, link[1]))
	}
	if size >= 40_000 {
		t.Errorf("the first load has %d bytes", size)
	}
	t.Logf("the first load has %d bytes", size)
	Contains(t, p.guess(0), "than 0")
	WantText(t, p.Last.Request.Method, http.MethodPost)

	p.Header.Del("Guess-Script") // so that a reload does not send the form again
	Contains(t, p.guess(-1), "than -1")
	WantText(t, p.Last.Request.Method, http.MethodGet)
}

func TestGameIsOnlyItsPlayers(t *testing.T) {
	t.Parallel()
	node := Start(t)
	p := openPhone(t, node, "/play")
	p.start("classic")
	path := p.Last.Request.URL.RequestURI()
	other := openPhone(t, node, path)
	Contains(t, other.page, "Pick a game")
	other.Post(http.StatusConflict, path, "do", "move", "turn", "1", "guess", "50")
	if !strings.Contains(p.open(path), ">0 guesses<") {
		t.Fatal("another browser's guess counted")
	}
}
