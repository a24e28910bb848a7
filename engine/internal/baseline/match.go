package baseline

import (
	"fmt"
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
	for i, entry := range pair(accepted, prints) {
		switch found := prints[i]; {
		case entry == nil:
			left = append(left, result.Findings[i])
		case entry.Over > 0 && found.Over > entry.Over: // The entry stays, so that undoing the edit passes again.
			worse := result.Findings[i]
			worse.Message += fmt.Sprintf(", which is %d worse than the baseline accepts", found.Over-entry.Over)
			hidden, left = append(hidden, *entry), append(left, worse)
		default:
			found.Text = strings.Clone(found.Text) // It may be part of the whole document.
			hidden = append(hidden, found)
		}
	}
	result.Findings, result.Baselined = left, len(prints)-len(left)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.hidden == nil {
		m.hidden = Baseline{}
	}
	m.hidden[key] = hidden
}

// pair returns each finding's own entry, or nil. It pairs the closest matches first, so among findings with one text an
// entry goes to the one whose surroundings agree, or else to the first.
func pair(entries, found []rules.Fingerprint) []*rules.Fingerprint {
	type key = rules.Fingerprint
	// These are the parts that must agree. The last is what stays of a finding that ends its line, if that is wrapped anew.
	parts := []func(key) key{
		func(f key) key { return key{Text: f.Text, Before: f.Before, After: f.After} },
		func(f key) key { return key{Text: f.Text, Before: f.Before} },
		func(f key) key { return key{Text: f.Text, After: f.After} },
		func(f key) key { return key{Text: f.Text} },
		func(f key) key { return key{Text: fmt.Sprintf("%.24s", f.Text), Before: f.Before} },
	}
	paired, taken := make([]*key, len(found)), make([]bool, len(entries))
	for n, part := range parts {
		free := make(map[key][]int, len(entries))
		for i, entry := range entries {
			if !taken[i] {
				free[part(entry)] = append(free[part(entry)], i)
			}
		}
		for i, f := range found {
			if paired[i] != nil || n == len(parts)-1 && !f.IsOpen {
				continue
			} else if alike := free[part(f)]; len(alike) > 0 {
				paired[i], taken[alike[0]], free[part(f)] = &entries[alike[0]], true, alike[1:]
			}
		}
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
