// Package account has the commands that settle who a player is: names,
// passcodes and SSH keys.
package account

import (
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
)

var aName = []cmdline.Word{{Name: "NAME", Several: true}}

// Commands look after the player's own account.
var Commands = command.Table{
	{Name: "name", Words: aName, Run: takeName, Summary: "keep your results under a name"},
	{Name: "login", Words: aName, Run: login, Summary: "play as a name, with its passcode"},
	{Name: "logout", Run: logout, Summary: "play as a guest"},
	{Name: "bring", Run: bring, Summary: "keep games played before login or name"},
	{Name: "whoami", Options: []cmdline.Option{cmdline.JSON}, Run: whoami, Summary: "who you are playing as"},
	{Name: "rename", Words: aName, Run: rename, Summary: "change your name"},
	{Name: "passcode", Run: newPasscode, Summary: "get a new passcode"},
	{Name: "link", Words: []cmdline.Word{{Name: "CODE", Optional: true, Several: true}}, Run: linkKey, Summary: "add another SSH key to your name"},
	{Name: "keys", Run: listKeys, Summary: "list your SSH keys"},
	{Name: "unlink", Words: []cmdline.Word{{Name: "KEY"}}, Run: unlink, Summary: "remove one of them"},
	{Name: "forget", Run: forget, Summary: "delete your player"},
}
