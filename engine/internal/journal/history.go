package journal

import (
	"time"

	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

// A History is a stage's work since its latest start.
type History struct {
	Began, Ended time.Time
	Usage        Usage
	Calls        []Span
	Attempts     []Attempt
}

// A Span is the time during which one model call ran.
type Span struct {
	Purpose string
	Began   time.Time
	Took    time.Duration
}

// An Attempt is one run of the gate, with the usage since the previous run. Number is 0 for a check that did not count as an attempt.
type Attempt struct {
	Number  int
	Time    time.Time
	Results []rules.Result
	Usage   Usage
	// Files are the bytes that the gate checked, by path, if they are still on disk or kept.
	Files map[string][]byte

	digests map[string]string
}

// ReadHistory returns the histories of the named stages. It is slower than [Read], since it decodes every run of a gate.
func ReadHistory(w *workspace.Workspace, stages []string) (map[string]*History, error) {
	histories, spent := map[string]*History{}, map[string]Usage{}
	for _, name := range stages {
		histories[name] = &History{}
	}
	_, err := merge(w.FS(), true, func(e Event) {
		h := histories[e.Stage]
		if h == nil || e.Run != nil || e.Decision != nil {
			return
		}
		if e.Start != nil || h.Began.IsZero() {
			*h, spent[e.Stage] = History{Began: e.Time}, Usage{}
		}
		h.Ended = e.Time
		if e.Call != nil {
			h.Usage, spent[e.Stage] = h.Usage.plus(e.Call.usage()), spent[e.Stage].plus(e.Call.usage())
			h.Calls = append(h.Calls, Span{e.Call.Purpose, e.Time.Add(-e.Call.Took), e.Call.Took})
		} else if e.Gate != nil {
			h.Attempts = append(h.Attempts, Attempt{
				Number: e.Gate.Attempt, Time: e.Time, Results: e.Gate.Results, Usage: spent[e.Stage], digests: e.Gate.Files,
			})
			spent[e.Stage] = Usage{}
		}
	})
	tree := rules.NewTree(w.FS(), rules.Links{})
	for _, h := range histories {
		for i := range h.Attempts {
			a := &h.Attempts[i]
			for name, digest := range a.digests {
				if data, err := kept(w, digest); err == nil {
					put(&a.Files, name, data)
				} else if data, err := tree.ReadFile(name); err == nil && rules.Digest(data) == digest {
					put(&a.Files, name, data)
				}
			}
		}
	}
	return histories, err
}
