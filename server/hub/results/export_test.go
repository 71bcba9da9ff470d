package results

// SetMaxUnsaved lowers the bound on the queue.
func (r *Recorder) SetMaxUnsaved(games int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.maxUnsaved = games
}
