// Package baseline keeps the findings that a team has accepted for now, so that a check can report only the others.
package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// FileName is the name of a project's baseline.
const FileName = "sluice.baseline"

const (
	version = 1
	header  = "# Written by `sluice baseline`. Commit it. Each line is one accepted finding: its file, rule and text.\n"
)

// A Key names one rule's result on one file.
type Key struct{ File, Rule string }

// A Baseline has, for each result, the identity of each of its accepted findings. Findings that are alike are listed as often as they occur.
type Baseline map[Key][]string

// Len counts the findings.
func (b Baseline) Len() (n int) {
	for _, identities := range b {
		n += len(identities)
	}
	return n
}

// Parse reads a baseline, whose lines may be in any order.
func Parse(data []byte) (Baseline, error) {
	const cure = "mend the line, or write the file again with `sluice baseline`"
	text, err := facts.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FileName, err)
	}
	b, number, hasVersion := Baseline{}, 0, false
	for line := range strings.Lines(facts.UnixLines(text)) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		} else if fields, ok := readFields(line); ok {
			b[Key{fields[0], fields[1]}] = append(b[Key{fields[0], fields[1]}], fields[2])
			continue
		}
		var written int
		switch _, err := fmt.Sscanf(line, "version %d", &written); {
		case strings.HasPrefix(line, "<<<<<<<"):
			return nil, fmt.Errorf("%s:%d: a merge left a conflict here; keep the lines of both sides, and run `sluice baseline --prune`", FileName, number)
		case err != nil || written < 1:
			return nil, fmt.Errorf("%s:%d: the line is not a file, a rule and a text, each in quotes; %s", FileName, number, cure)
		case written > version:
			return nil, fmt.Errorf("%s:%d: %w: it has format version %d, and this program reads %d; upgrade Sluice", FileName, number, ErrNewer, written, version)
		}
		hasVersion = true
	}
	if !hasVersion {
		return nil, fmt.Errorf("%s:1: it has no version; write it again with `sluice baseline`", FileName)
	}
	return b, nil
}

// ErrNewer matches the error for a baseline that a later Sluice wrote.
var ErrNewer = errors.New("it is too new")

func readFields(line string) (fields [3]string, ok bool) {
	for i := range fields {
		// Few fields have an escape, and to look for one is much quicker than to unquote.
		field, rest, closed := strings.Cut(strings.TrimPrefix(line, `"`), `"`)
		if !closed || line[0] != '"' {
			return fields, false
		} else if strings.Contains(field, `\`) {
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				return fields, false
			}
			field, _ = strconv.Unquote(quoted)
			rest = line[len(quoted):]
		}
		fields[i], line = field, strings.TrimLeft(rest, " \t")
	}
	return fields, line == ""
}

// Encode returns the text of a baseline, with its lines sorted.
func (b Baseline) Encode() []byte {
	out := fmt.Appendf(nil, "%sversion %d\n", header, version)
	for _, key := range slices.SortedFunc(maps.Keys(b), func(a, b Key) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule)) }) {
		for _, identity := range slices.Sorted(slices.Values(b[key])) {
			out = fmt.Appendf(out, "%q %q %q\n", key.File, key.Rule, identity)
		}
	}
	return out
}

// A Matcher holds one check's results against a baseline. It is safe for concurrent use.
type Matcher struct {
	Baseline Baseline
	// AcceptAll hides every finding, as though the baseline had it.
	AcceptAll bool

	mu sync.Mutex
	// hidden has what was hidden in each result that the baseline knows, or that had something hidden.
	hidden Baseline
}

// Hide takes the accepted findings out of a result. Of more that are alike than the baseline has, it leaves the last.
func (m *Matcher) Hide(result *rules.Result, identities []string) {
	key := Key{result.Path, result.Rule}
	accepted := m.Baseline[key]
	if m.AcceptAll {
		accepted = identities
	}
	if len(accepted) == 0 && m.Baseline[key] == nil {
		return
	}
	counts := make(map[string]int, len(accepted))
	for _, identity := range accepted {
		counts[identity]++
	}
	hidden, left := make([]string, 0, len(identities)), []api.Finding{}
	for i, identity := range identities {
		if counts[identity]--; counts[identity] >= 0 {
			hidden = append(hidden, strings.Clone(identity)) // It may be part of the whole document.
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

// Remaining returns the baseline as the check has left it. A result that was judged keeps only what was hidden.
// Any other, such as one that was incomplete, keeps its entries unless isGone says that its file or its rule has gone.
func (m *Matcher) Remaining(isGone func(Key) bool) Baseline {
	remaining := Baseline{}
	for key, identities := range m.Baseline {
		if _, judged := m.hidden[key]; !judged && !isGone(key) {
			remaining[key] = identities
		}
	}
	maps.Copy(remaining, m.hidden)
	return remaining
}
