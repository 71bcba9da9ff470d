// Command wish plays the classic game on wish and bubbletea. It takes the
// cheapest form that they offer: a one-line view with no styles, and finished
// lines printed above it.
package main

import (
	"log"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/ssh"
	"charm.land/wish/v2"
	"charm.land/wish/v2/activeterm"
	"charm.land/wish/v2/bubbletea"
	"charm.land/wish/v2/logging"

	"guess.example.org/guess/bench/peers/classic"
)

func main() {
	server := classic.Must(wish.NewServer(
		wish.WithHostKeyPath("id_ed25519"),
		wish.WithPublicKeyAuth(func(ssh.Context, ssh.PublicKey) bool { return true }),
		wish.WithMiddleware(
			bubbletea.Middleware(func(ssh.Session) (tea.Model, []tea.ProgramOption) { return model{}, nil }),
			activeterm.Middleware(),
			logging.Middleware(),
		),
	))
	log.Fatal(server.Serve(classic.Listen()))
}

type model struct {
	game       classic.Game
	typed      string
	introduced bool
}

type introduced struct{}

func (model) Init() tea.Cmd {
	return tea.Sequence(show(classic.Intro), func() tea.Msg { return introduced{} })
}

func (m model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case introduced:
		m.introduced = true
	case tea.KeyPressMsg:
		switch msg.String() {
		case "ctrl+c":
			return m, tea.Quit
		case "backspace":
			m.typed = m.typed[:max(len(m.typed)-1, 0)]
		case "enter":
			return m.enter()
		default:
			m.typed += msg.Text
		}
	}
	return m, nil
}

func (m model) enter() (tea.Model, tea.Cmd) {
	asked := m.game.Prompt() + m.typed + "\n"
	reply := show(asked + m.game.Answer(m.typed))
	m.typed = ""
	if m.game.Done {
		return m, tea.Sequence(reply, tea.Quit)
	}
	return m, reply
}

func (m model) View() tea.View {
	if !m.introduced {
		return tea.NewView("")
	}
	return tea.NewView(m.game.Prompt() + m.typed)
}

func show(lines string) tea.Cmd { return tea.Println(strings.TrimSuffix(lines, "\n")) }
