package baseline

import (
	"maps"
	"strings"
	"sync"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A Matcher holds one check's results against a baseline. It is safe for concurrent use.
type Matcher struct {
	Baseline Baseline
	// Accepts, if it is not nil, names the rules whose every finding is hidden, as though the baseline had it.
	Accepts func(rule string) bool

	mu sync.Mutex
	// hidden has what was hidden in each result that the baseline knows, or that had something hidden.
	hidden Baseline
}

// Hide takes the accepted findings out of a result.
func (m *Matcher) Hide(result *rules.Result, prints []rules.Fingerprint) {
	key := Key{result.Path, result.Rule}
	accepted := m.Baseline[key]
	if m.Accepts != nil && m.Accepts(result.Rule) {
		accepted = prints
	}
	if len(accepted) == 0 && m.Baseline[key] == nil {
		return
	}
	hidden, left := make([]rules.Fingerprint, 0, len(prints)), []api.Finding{}
	for i, isAccepted := range pair(accepted, prints) {
		if entry := prints[i]; isAccepted {
			entry.Text = strings.Clone(entry.Text) // It may be part of the whole document.
			hidden = append(hidden, entry)
		} else {
			left = append(left, result.Findings[i])
		}
	}
	result.Findings, result.Baselined = left, len(hidden)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.hidden == nil {
		m.hidden = Baseline{}
	}
	m.hidden[key] = hidden
}

// likenesses are the parts of a fingerprint that must agree, from the closest match to the loosest.
var likenesses = []func(rules.Fingerprint) rules.Fingerprint{
	func(f rules.Fingerprint) rules.Fingerprint { return f },
	func(f rules.Fingerprint) rules.Fingerprint { return rules.Fingerprint{Text: f.Text, Before: f.Before} },
	func(f rules.Fingerprint) rules.Fingerprint { return rules.Fingerprint{Text: f.Text, After: f.After} },
	func(f rules.Fingerprint) rules.Fingerprint { return rules.Fingerprint{Text: f.Text} },
}

// pair reports which findings have an entry of their own. Among those with one text, an entry goes to the one whose surroundings agree, or else to the first.
func pair(entries, found []rules.Fingerprint) []bool {
	paired := make([]bool, len(found))
	for _, part := range likenesses {
		free := make(map[rules.Fingerprint]int, len(entries))
		for _, entry := range entries {
			free[part(entry)]++
		}
		for i, f := range found {
			if !paired[i] && free[part(f)] > 0 {
				free[part(f)]--
				paired[i] = true
			}
		}
		var rest []rules.Fingerprint
		for _, entry := range entries {
			if free[part(entry)] > 0 {
				free[part(entry)]--
				rest = append(rest, entry)
			}
		}
		entries = rest
	}
	return paired
}

// Remaining returns the baseline as the check has left it. A result that was judged keeps only what was hidden.
// Any other, such as one that was incomplete, keeps its entries unless isGone says that its file or its rule has gone.
func (m *Matcher) Remaining(isGone func(Key) bool) Baseline {
	remaining := Baseline{}
	for key, prints := range m.Baseline {
		if _, judged := m.hidden[key]; !judged && !isGone(key) {
			remaining[key] = prints
		}
	}
	maps.Copy(remaining, m.hidden)
	return remaining
}
