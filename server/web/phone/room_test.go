package phone_test

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "guess.example.org/guess/server/servertest"
)

func TestSeatFromTheScanToThePodium(t *testing.T) {
	t.Parallel()
	node := Start(t)
	host, code := openRoom(t, node, 2)
	ada, adas := seat(t, node, code, "ada")
	Contains(t, ada.page, "You're in", "Your passcode", "&lt;i&gt;Night", "the lowest total wins")
	bob, bobs := seat(t, node, code, "bob")
	ada.await(adas, "2 here")

	host.control(code, "start")
	ada.await(adas, "Round 1 starts in")
	host.control(code, "next")
	ada.await(adas, "Round 1 of 2")
	Contains(t, ada.form("guess", "101")(http.StatusBadRequest), "between 1 and 100", `name="turn" value="1"`)
	Contains(t, ada.halve(), "Yes, it was", "None of your guesses wasted anything", "1 of 2 done")

	bob.await(bobs, "Round 1 of 2")
	opening := bob.form("guess", "1")
	opening(http.StatusOK)
	WantAbsent(t, opening(http.StatusOK), `name="turn" value="3"`)
	bob.halve()
	Contains(t, bob.await(bobs, "Round 2 starts in"), "<b>2nd</b> of 2", "1 wasted 0.93; 37 to 64 would have been free", "Round 1 goes to ada")

	host.control(code, "next")
	Contains(t, ada.await(adas, "Round 2 of 2"), `class="rule`)
	left, _ := ada.left()
	late := ada.form("guess", strconv.Itoa(left.Low))
	host.control(code, "end")
	Contains(t, ada.await(adas, `class="podium"`), "<b>1st</b> of 2", "data-last")
	WantAbsent(t, ada.page, "Digest")
	Contains(t, late(http.StatusConflict), `class="podium"`)

	node = restart(t, node, ada, host)
	Contains(t, ada.open("/play?room="+code), `class="podium"`, "<b>1st</b> of 2")
	Contains(t, openPhone(t, node, "/play?room="+code).page, `class="podium"`)
	Contains(t, host.open("/host?room="+code), "/rooms/"+code+"/export.csv", "/rooms/"+code+"/export.json")
}

func TestJoiningUnderATakenName(t *testing.T) {
	t.Parallel()
	node := Start(t)
	host, code := openRoom(t, node, 1)
	first, firsts := seat(t, node, code, "ada")
	passcode := CodeIn(t, first.page)

	second := openPhone(t, node, "/play?room="+code)
	Contains(t, second.form("name", "Ada")(http.StatusConflict), "its passcode")
	Contains(t, second.form("name", "Ada", "passcode", "wrong")(http.StatusForbidden), "its passcode")
	Contains(t, second.form("name", "Ada", "passcode", passcode)(http.StatusConflict), "here instead")
	Contains(t, second.submit("take", "over"), "You're in")
	first.await(firsts, "data-last")

	Contains(t, host.open("/host?room="+code+"&ask=reseat&name=ada"), "seat of ada?")
	host.submit("command", "reseat")
	_, notice, _ := strings.Cut(host.page, "<main")
	third := openPhone(t, node, "/play?room="+code)
	Contains(t, third.submit("name", "ada", "passcode", CodeIn(t, notice)), "You're in, <b><bdi>ada", ">Log in<", "I am not <bdi>ada")
	Contains(t, third.Post(http.StatusOK, "/me?next=/play?room="+code, "do", "logout"), "Your name")

	host.control(code, "lock")
	Contains(t, openPhone(t, node, "/play?room="+code).form("name", "late")(http.StatusConflict), "locked")
	host.Get(http.StatusNotFound, "/players/late")
}

func TestJoiningAgainAfterALostReply(t *testing.T) {
	t.Parallel()
	node := Start(t)
	_, code := openRoom(t, node, 1)
	p := openPhone(t, node, "/play?room="+code)
	asGuest, join := p.Cookie("guess"), p.form("name", "ada")
	join(http.StatusOK)
	p.SetCookie("guess", asGuest)
	Contains(t, join(http.StatusOK), "You're in", "1 here", "Your passcode")
}

func TestHostsButtons(t *testing.T) {
	t.Parallel()
	node := Start(t)
	host := openPhone(t, node, "/host")
	Contains(t, host.form("name", "grace", "rounds", "0", "seconds", "600", "break", "300")(http.StatusBadRequest), `value="600"`)
	create := host.form("rounds", "3", "seconds", "600", "break", "300")
	create(http.StatusOK)
	code := host.Last.Request.FormValue("room")
	Contains(t, create(http.StatusOK), "/rooms/"+code)
	ada, adas := seat(t, node, code, "ada")
	Contains(t, ada.Post(http.StatusForbidden, "/host?room="+code, "do", "control", "command", "start"), "Only the room&#39;s host")

	host.control(code, "start")
	next := host.form("command", "next")
	next(http.StatusOK)
	Contains(t, next(http.StatusConflict), "Round 1 of 3", "Waiting for ada")
	for ask, question := range map[string]string{"end": "End the tournament now?", "void&number=1": "Void round 1", "kick&name=ada": "Remove ada"} {
		Contains(t, host.open("/host?room="+code+"&ask="+ask), question, ">No<")
	}
	host.control(code, "pause")
	ada.await(adas, "Paused")

	restart(t, node, host, ada)
	Contains(t, host.open("/host"), "Paused: Round 1 of 3")
	Contains(t, host.submit("command", "resume"), "grace resumed play")
	Contains(t, ada.open("/play?room="+code), `id="guess"`)
	host.open("/host?room=" + code + "&ask=kick&name=ada")
	Contains(t, host.submit("command", "kick"), "grace removed ada")
	Contains(t, host.control(code, "end"), "there is no winner")
}

// Each phone opens a connection for every file of the page, as a browser does,
// and keeps them all open beside its stream.
func TestHallOfPhonesMeetsNoLimit(t *testing.T) {
	t.Parallel()
	const phones, rounds = 300, 2
	node := Start(t)
	host, code := openRoom(t, node, rounds)
	var players [phones]*phone
	var streams [phones]*Stream
	each := func(step func(i int)) {
		var all sync.WaitGroup
		atOnce := make(chan struct{}, 20)
		for i := range phones {
			atOnce <- struct{}{}
			all.Go(func() {
				defer func() { <-atOnce }()
				step(i)
			})
		}
		all.Wait()
		if t.Failed() {
			t.FailNow()
		}
	}
	each(func(i int) {
		p := openPhone(t, node, "/play?room="+code)
		var files []io.ReadCloser
		for _, link := range staticAssets.FindAllStringSubmatch(p.page, -1) {
			file, err := p.Open(link[1]) //nolint:bodyclose // below, once all are open
			Must(t, err)
			WantText(t, file.Status, "200 OK")
			files = append(files, file.Body)
		}
		for _, file := range files {
			_, err := io.Copy(io.Discard, file)
			Must(t, errors.Join(err, file.Close()))
		}
		p.submit("name", "player"+strconv.Itoa(i))
		players[i], streams[i] = p, p.Listen("/play/events?room="+code)
	})
	host.control(code, "start")
	for round := 1; round <= rounds; round++ {
		host.control(code, "next")
		each(func(i int) {
			players[i].await(streams[i], "Round "+strconv.Itoa(round)+" of")
			players[i].halve()
		})
	}
	each(func(i int) { Contains(t, players[i].await(streams[i], "More games"), " of 300") })
	for line := range strings.Lines(MonitorPage(t, node, "/metrics")) {
		// Making room by closing a connection that is only kept alive costs its phone nothing.
		if strings.HasPrefix(line, "guess_refusals_total") && !strings.Contains(line, "evicted") && !strings.HasSuffix(line, " 0\n") {
			t.Error(line)
		}
	}
}
