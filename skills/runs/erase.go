package runs

import (
	"azubi/skills"
	"azubi/storage"
)

// Blank removes a run's text, and that of the feedback on it. What it used, what it cost and the votes on it stay.
func Blank(tx *storage.Tx, run Run) {
	run.Request, run.Reply = "", ""
	for i := range run.Calls {
		if run.Calls[i].Arguments = ""; run.Calls[i].Failure != "" {
			run.Calls[i].Failure = string(Failed)
		}
	}
	Save(tx, run)
	for key, entry := range feedback.Scan(tx, storage.Key(storage.Ordinal(run.ID), "text")) {
		entry.Text = ""
		feedback.Put(tx, key, entry)
	}
}

// Erase is [Forget] and [Blank], and also removes the arguments of the run's calls from the audit log.
func Erase(tx *storage.Tx, library *skills.Library, run Run) {
	Forget(tx, library, run.ID)
	Blank(tx, run)
	for key, call := range calls.Scan(tx, storage.Key(storage.Ordinal(run.ID))) {
		call.Arguments = ""
		calls.Put(tx, key, call)
	}
}
