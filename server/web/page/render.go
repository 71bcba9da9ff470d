package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io"
	"io/fs"
	"math"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/view"
)

//go:embed static templates
var files embed.FS

var english = message.NewPrinter(language.English)

var functions = template.FuncMap{
	"static":  func(name string) string { return "/static/" + staticVersion + "/" + name },
	"player":  PlayerPath,
	"grouped": func(n int64) string { return english.Sprint(n) },
	"fixed":   view.TwoPlaces,
	"count":   view.Count[int],
	"width":   console.Width,
	"span":    view.Span,
	"spans":   view.Spans,

	"rules":      view.Rules,
	"scoring":    view.Scoring,
	"winners":    view.Winners,
	"openings":   view.Openings,
	"dropped":    view.Dropped,
	"waitingFor": view.WaitingFor,
	"noPodium":   view.NoPodium,
	"rankChange": view.RankChange,
	"costliest":  view.RoundResult,
}

// Parse returns a page: the layout, filled in by files of a folder called templates.
func Parse(folder fs.FS, names ...string) *template.Template {
	page := template.Must(template.New("layout").Funcs(functions).ParseFS(files, "templates/layout.html"))
	for _, name := range names {
		template.Must(page.ParseFS(folder, "templates/"+name))
	}
	return page
}

// Show answers with a page, whose templates get the data.
func Show[T any](r *Request, page *template.Template, data T) error {
	layout := struct {
		Name, Passcode, Notice, Path string
		Data                         T
	}{Notice: r.Notice, Path: r.URL.RequestURI(), Data: data}
	if r.Visitor != nil && !r.Visitor.Guest() {
		layout.Name, layout.Passcode = r.Visitor.Name(), r.passcode
		if r.Visitor.Token == r.token() {
			layout.Passcode = r.cookie(passcodeCookie)
		}
	}
	html := bytes.NewBuffer(make([]byte, 0, 6<<10))
	if err := page.Execute(html, layout); err != nil {
		return err
	}
	return r.Send("text/html; charset=utf-8", html.Bytes())
}

// SendJSON answers with a value.
func SendJSON[T any](r *Request, value T) error {
	var body bytes.Buffer
	if err := view.WriteJSON(&body, value); err != nil {
		return err
	}
	return r.Send("application/json", body.Bytes())
}

// Download answers with a file to save, whose name ends in .json or .csv. It may
// be of any length, and comes as fast as the address's throttle allows.
func (r *Request) Download(name string, write func(io.Writer) error) error {
	r.saveToken()
	header := r.Writer.Header()
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	header.Set("Content-Type", map[string]string{".csv": "text/csv; charset=utf-8", ".json": "application/json"}[path.Ext(name)])
	if write(writerFunc(func(p []byte) (int, error) { return r.job.Write(writerFunc(r.write), p) })) != nil {
		panic(http.ErrAbortHandler) // so that half a file does not pass for a whole one
	}
	return nil
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(p []byte) (int, error) { return write(p) }

// write gives the client a full Timeout to take each part of an answer.
func (r *Request) write(p []byte) (int, error) {
	_ = http.NewResponseController(r.Writer).SetWriteDeadline(time.Now().Add(Timeout)) // Write reports a failure
	return r.Writer.Write(p)
}

// Send answers with a body. It never fails: a client that has gone needs no answer.
func (r *Request) Send(contentType string, body []byte) error {
	r.saveToken()
	r.Writer.Header().Set("Content-Type", contentType)
	r.Writer.Header().Set("Content-Length", strconv.Itoa(len(body)))
	if r.Refused != "" {
		r.Writer.WriteHeader(statusOf(r.Refused))
	}
	_, _ = r.write(body)
	return nil
}

// staticVersion is a hash of the static files. With it in their URLs, browsers
// can keep them for good.
var staticVersion = func() string {
	hash := sha256.New()
	entries, _ := files.ReadDir("static") // embedded, so they are there
	for _, entry := range entries {
		content, _ := files.ReadFile("static/" + entry.Name())
		hash.Write(content)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}()

// Static serves /static/{version}/{file}.
func Static(r *Request) error {
	name := "static/" + r.PathValue("file")
	content, err := files.ReadFile(name)
	if err != nil {
		return ErrNoSuchPage
	}
	if r.PathValue("version") == staticVersion { // else a node of another release wrote the page
		r.Writer.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	return r.Send(mime.TypeByExtension(path.Ext(name)), content)
}

// PlayerPath is the path of a player's page.
func PlayerPath(name string) string { return "/players/" + url.PathEscape(name) }

// LessIsLonger is the length of a score's bar where a low score is good, in a list
// whose worst score is given.
func LessIsLonger(score, worst float64) int { return 100 - Percent(0.8*score, worst) }

// Percent is a part of a whole, for the template "bar".
func Percent(part, whole float64) int {
	if whole == 0 {
		return 0
	}
	return int(math.Round(100 * part / whole))
}
