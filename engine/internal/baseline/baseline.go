// Package baseline keeps the findings that a team has accepted for now, so that a check can report only the others.
//
// Findings are hidden before a rule's status is decided. Filtering the printed results would still skip a rule that
// needs another whose findings are all accepted.
package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// FileName is the name of a project's baseline.
const FileName = "sluice.baseline"

const (
	version = 2 // Version 1 has no count after the hash.
	header  = "# Written by `sluice baseline`. Commit it. Each line is one accepted finding: its file, rule and text, " +
		"a hash of the text around it, and by how many it misses a limit.\n"
)

// A Key names one rule's result on one file.
type Key struct{ File, Rule string }

// A Baseline has the fingerprints of each result's accepted findings. Alike ones are listed as often as they occur.
type Baseline map[Key][]rules.Fingerprint

// Len counts the findings.
func (b Baseline) Len() (n int) {
	for _, prints := range b {
		n += len(prints)
	}
	return n
}

// Parse reads a baseline, whose lines may be in any order. With [ErrConflict], it also returns the entries of both sides.
func Parse(data []byte) (Baseline, error) {
	const cure = "mend the line, or write the file again with `sluice baseline`"
	text, err := facts.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FileName, err)
	}
	b, number, hasVersion := Baseline{}, 0, false
	var conflict error
	for line := range strings.Lines(facts.UnixLines(text)) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		} else if key, entry, ok := readEntry(line); ok {
			b[key] = append(b[key], entry)
			continue
		} else if slices.Contains([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"}, line[:min(len(line), 7)]) {
			conflict = cmp.Or(conflict, fmt.Errorf("%s:%d: %w; `sluice baseline --prune` resolves it", FileName, number, ErrConflict))
			continue
		}
		var written int
		switch _, err := fmt.Sscanf(line, "version %d", &written); {
		case err != nil || written < 1:
			return nil, fmt.Errorf("%s:%d: the line is not a file, a rule and a text, each in quotes; %s", FileName, number, cure)
		case written > version:
			return nil, fmt.Errorf("%s:%d: %w: it has format version %d, and this program reads %d; upgrade Sluice",
				FileName, number, ErrNewer, written, version)
		}
		hasVersion = true
	}
	if !hasVersion {
		return nil, fmt.Errorf("%s:1: it has no version; write it again with `sluice baseline`", FileName)
	}
	return b, conflict
}

// ErrConflict matches the error for a baseline that has git's conflict markers.
var ErrConflict = errors.New("a merge left a conflict here")

// ErrNewer matches the error for a baseline that a later Sluice wrote.
var ErrNewer = errors.New("it is too new")

func readEntry(line string) (key Key, entry rules.Fingerprint, ok bool) {
	var fields [3]string
	for i := range fields {
		// Few fields have an escape, and to look for one is much quicker than to unquote.
		field, rest, closed := strings.Cut(strings.TrimPrefix(line, `"`), `"`)
		if !closed || line[0] != '"' {
			return key, entry, false
		} else if strings.Contains(field, `\`) {
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				return key, entry, false
			}
			field, _ = strconv.Unquote(quoted)
			rest = line[len(quoted):]
		}
		fields[i], line = field, strings.TrimLeft(rest, " \t")
	}
	line, count, _ := strings.Cut(line, " ")
	hashes, err := strconv.ParseUint(cmp.Or(line, "0"), 16, 32)
	over, overErr := strconv.Atoi(cmp.Or(count, "0"))
	entry = rules.Fingerprint{Text: fields[2], Before: uint16(hashes >> 16), After: uint16(hashes), Over: over}
	return Key{fields[0], fields[1]}, entry, err == nil && overErr == nil
}

// Encode returns the text of a baseline, with its lines sorted.
func (b Baseline) Encode() []byte {
	out := fmt.Appendf(nil, "%sversion %d\n", header, version)
	byName := func(a, b Key) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule)) }
	for _, key := range slices.SortedFunc(maps.Keys(b), byName) {
		for _, entry := range slices.SortedFunc(slices.Values(b[key]), func(a, b rules.Fingerprint) int {
			return cmp.Or(cmp.Compare(a.Text, b.Text), cmp.Compare(a.Before, b.Before), cmp.Compare(a.After, b.After))
		}) {
			out = fmt.Appendf(out, "%q %q %q %04x%04x", key.File, key.Rule, entry.Text, entry.Before, entry.After)
			if entry.Over > 0 {
				out = fmt.Appendf(out, " %d", entry.Over)
			}
			out = append(out, '\n')
		}
	}
	return out
}
