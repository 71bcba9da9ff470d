package view

// CheckBySSH is the shell line that plays a student's program against the
// server's checker, through a named pipe.
func (i Invitation) CheckBySSH() string {
	return "mkfifo pipe; java Guess <pipe | " + i.SSH + " check --live >pipe; rm pipe"
}
