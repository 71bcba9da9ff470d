package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"net/http"
	"net/url"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

//go:embed static templates
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"static": staticURL, "player": playerURL, "grouped": grouped, "fixed": fixed,
}).ParseFS(files, "templates/*.html"))

// staticVersions are the static files' hashes. In a URL, one lets browsers keep
// the file for good.
var staticVersions = func() map[string]string {
	versions := map[string]string{}
	entries, _ := files.ReadDir("static") // embedded, so it is there
	for _, entry := range entries {
		content, _ := files.ReadFile("static/" + entry.Name())
		sum := sha256.Sum256(content)
		versions[entry.Name()] = hex.EncodeToString(sum[:6])
	}
	return versions
}()

func staticURL(name string) string { return "/static/" + name + "?v=" + staticVersions[name] }

func playerURL(name string) string { return "/players/" + url.PathEscape(name) }

func serveStatic(w http.ResponseWriter, r request) error {
	name := r.PathValue("file")
	version, exists := staticVersions[name]
	if !exists {
		return errNoSuchPage
	}
	if r.URL.Query().Get("v") == version {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r.Request, files, "static/"+name)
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
