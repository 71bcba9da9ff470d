// Package phone has the pages that are played.
package phone

import "guess.example.org/guess/server/web/page"

// Routes are the package's pages.
var Routes = []page.Route{{Path: "/play", Get: func(r *page.Request) error { return r.Redirect("/terminal?" + r.URL.RawQuery) }}}
