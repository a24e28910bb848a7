package session

import (
	"maps"
	"slices"
	"sync"
	"time"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// A ledger is a view that can also write to the journal. The stages of a session share one.
type ledger struct {
	view
	journal *journal.Journal
	// committed holds the files that matched git's revision when the session began. It is nil outside a repository.
	committed map[string]bool
	// rewritten holds the committed files that a stage has written since.
	rewritten sync.Map
}

// inputs describes files for the journal. At is when the reading of them began.
func (l *ledger) inputs(role journal.Role, at time.Time, digests map[string]string) (inputs []journal.Input) {
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		_, rewritten := l.rewritten.Load(name)
		inputs = append(inputs, journal.Input{
			Path: name, Role: role, SHA256: digests[name], Read: at.UTC(), Uncommitted: l.committed != nil && (rewritten || !l.committed[name]),
		})
	}
	return inputs
}

// A scope is a ledger narrowed to one stage. The gate, the tools and the attempts of a [Stage] share it.
type scope struct {
	*workflow.Stage
	*ledger
	record *journal.Record
	brief  *Brief
	// edits are what a person has done to the stage's one output.
	edits    *Edits
	ask      rules.Asker
	listener Listener
	// replaced lists the files that the stage overwrote and that no model had written.
	replaced []string
}

func (s *scope) log(e journal.Event) error {
	e.Stage, e.Item = s.Name, s.Item
	return s.journal.Append(e)
}

// original reports whether this stage wrote the bytes that a file has now, in this run or any before it.
// If so, it returns the digest that the file had before the stage began to change it, which is "" for a new file.
func (s *scope) original(tree *rules.Tree, name string) (digest string, isOwn bool) {
	if !s.MayWrite(name) {
		return "", false
	}
	digest = tree.FileDigest(name)
	for _, write := range slices.Backward(s.journal.WritesTo(name)) {
		if write.Stage != s.Name || write.After != digest {
			break
		}
		digest, isOwn = write.Before, true
	}
	return digest, isOwn
}
