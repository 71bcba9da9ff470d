package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"guess.example.org/guess/server/console"
)

//go:embed static templates
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"static": staticURL, "player": playerURL, "grouped": grouped, "fixed": fixed, "width": console.Width,
}).ParseFS(files, "templates/*.html"))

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

func staticURL(name string) string { return "/static/" + staticVersion + "/" + name }

func playerURL(name string) string { return "/players/" + url.PathEscape(name) }

func serveStatic(w http.ResponseWriter, r request) error {
	name := "static/" + r.PathValue("file")
	content, err := files.ReadFile(name)
	if err != nil {
		return errNoSuchPage
	}
	if r.PathValue("version") == staticVersion { // else a node of another release wrote the page
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	send(w, http.StatusOK, mime.TypeByExtension(path.Ext(name)), content)
	return nil
}

func sendPage[T any](w http.ResponseWriter, status int, name string, view T) error {
	page := bytes.NewBuffer(make([]byte, 0, 16<<10))
	err := templates.ExecuteTemplate(page, name, view)
	if err == nil {
		send(w, status, "text/html; charset=utf-8", page.Bytes())
	}
	return err
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no answer
}

var english = message.NewPrinter(language.English)

func grouped(n int64) string { return english.Sprint(n) }

func fixed(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }
