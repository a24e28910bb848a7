package engine

import (
	"errors"
	"fmt"
	"strings"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/rules/suggest"
)

// Decide records a person's decision on a waiting stage, bound to the files as its gate saw them.
// On a batch it is one on each item that waits. A session offers a model no way to get here.
func Decide(p Project, j *journal.Journal, name string, approved bool, message string) error {
	if !approved && strings.TrimSpace(message) == "" {
		return errors.New("a rejection needs a message that says what to change; pass it with -m")
	}
	var names []string
	var waiting []journal.Standing
	for _, s := range Standings(p, j.State) {
		names = append(names, s.Name)
		switch {
		case s.Item != "" && s.Parent == name && s.Status == journal.Waiting:
			waiting = append(waiting, s)
		case s.Name != name, waiting != nil:
		case s.Status == journal.Stale:
			return fmt.Errorf("stage %s is stale: %s; `sluice run` checks it again, and then you can decide", name, s.Reason)
		case s.Status != journal.Waiting:
			return fmt.Errorf("stage %s is %s, and not waiting for a person; see `sluice status`", name, s.Status)
		default:
			waiting = append(waiting, s)
		}
	}
	if waiting == nil {
		return fmt.Errorf("no stage is named %q; %s", name, suggest.Hint(name, names))
	}
	for _, s := range waiting {
		_ = j.Append(journal.Event{Stage: s.Name, Decision: &journal.Decision{Approved: approved, Message: message, Files: j.Stage(s.Name).End.Gate.Files}})
	}
	return j.Err()
}
