package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"guess.example.org/guess/game"
)

// A phone plays on the game page as its script does, on a connection of its own.
type phone struct {
	*probe
	browser *http.Client
	// received counts the bytes of the bodies, as they were sent.
	received int

	game string // its path, or empty between games
	left game.Span
	turn int
}

func (p *probe) newPhone() *phone {
	jar, _ := cookiejar.New(nil) // it never fails
	return &phone{probe: p, browser: &http.Client{Jar: jar, Transport: &http.Transport{}}}
}

// open posts a form, or with none gets a page. It returns the path at which that ends.
func (ph *phone) open(path string, form url.Values) (body []byte, end string, err error) {
	method := http.MethodPost
	if form == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ph.ctx, method, "http://"+ph.nodes[0].Web+path, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, "", err
	}
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept-Encoding": {"gzip"}, "Guess-Script": {"1"}}
	response, err := ph.browser.Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	ph.received += len(body)
	if err == nil && response.Header.Get("Content-Encoding") == "gzip" {
		body, err = unzip(body)
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", path, response.Status)
	}
	return body, response.Request.URL.RequestURI(), err
}

func unzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

var (
	turnField  = regexp.MustCompile(`name="turn" value="(\d+)"`)
	hintOnPage = regexp.MustCompile(`<b>(Higher|Lower)</b> than|Yes, it was`)
	assetLink  = regexp.MustCompile(`(?:href|src)="(/static/[^"]+)"`)
)

func (ph *phone) start() (page []byte, err error) {
	page, ph.game, err = ph.open("/play", url.Values{"do": {"start"}, "mode": {string(game.ModeClassic)}})
	ph.left = classicSpan
	return page, cmp.Or(err, ph.readTurn(page))
}

func (ph *phone) readTurn(page []byte) (err error) {
	field := turnField.FindSubmatch(page)
	if field == nil {
		return errors.New("the game page asks for no guess")
	}
	ph.turn, err = strconv.Atoi(string(field[1]))
	return err
}

// playOn makes a guess, and after a win starts another game.
func (ph *phone) playOn() error {
	guess := ph.left.Median()
	page, _, err := ph.open(ph.game, url.Values{"do": {"move"}, "turn": {strconv.Itoa(ph.turn)}, "guess": {strconv.Itoa(guess)}})
	hint := hintOnPage.FindSubmatch(page)
	switch {
	case err != nil || hint == nil:
		return cmp.Or(err, errors.New("the game page has no hint"))
	case len(hint[1]) == 0:
		_, err := ph.start()
		return err
	}
	ph.left = ph.left.After(guess, game.Hint(bytes.ToLower(hint[1])))
	return ph.readTurn(page)
}

// playingOnThePage weighs a game's page with all that it loads, and then has 100 guests play on it.
func playingOnThePage(p *probe) error {
	first := p.newPhone()
	page, err := first.start()
	for _, link := range assetLink.FindAllSubmatch(page, -1) {
		_, _, linkErr := first.open(string(link[1]), nil)
		err = cmp.Or(err, linkErr)
	}
	if err != nil {
		return err
	}
	p.record("first load", size, float64(first.received))

	phones := make([]*phone, scaled(100))
	err = inParallel(len(phones), aFew, func(i int) error {
		phones[i] = p.newPhone()
		_, err := phones[i].start()
		return err
	})
	if err != nil {
		return err
	}
	return p.measure("play", func() (int, error) {
		const turns = 30
		began := time.Now()
		return turns * len(phones), inParallel(len(phones), len(phones), func(i int) (err error) {
			pace := paced(began, i, len(phones))
			for turn := 0; turn < turns && err == nil; turn++ {
				pace()
				err = phones[i].playOn()
			}
			return err
		})
	})
}
