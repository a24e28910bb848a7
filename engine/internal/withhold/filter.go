// Package withhold keeps some sentences of a stage's sources from every model, and from the rules that could quote them to one.
//
// The stage's patterns choose some. [Find] asks the judge to choose others, by what the task says to leave out.
package withhold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A Filter withholds the sentences that its patterns match, and those that a judge has picked.
type Filter struct {
	Patterns workflow.Patterns
	Judged   []journal.Withheld
	// Secrets are patterns for the figures, names and code that appear only in withheld text. Apply sets them.
	Secrets []string

	// matched holds the sentences of the references that a pattern matches.
	matched []journal.Withheld
	// read holds the matches in each other file that a model has read with a tool.
	read map[string][]journal.Withheld
	// hidden has each secret, and each withheld text.
	hidden []secret
}

// All lists what is withheld of the references, and of the files that were given to [Filter.Read].
func (w *Filter) All() []journal.Withheld {
	all := slices.Concat(w.matched, w.Judged)
	for _, name := range slices.Sorted(maps.Keys(w.read)) {
		all = append(all, w.read[name]...)
	}
	return all
}

// Unmatched returns an entry with no text for each pattern that withholds nothing of the references.
func (w *Filter) Unmatched() (entries []journal.Withheld) {
	for _, pattern := range w.Patterns {
		if !slices.ContainsFunc(w.matched, func(m journal.Withheld) bool { return m.Subject == pattern.Written }) {
			entries = append(entries, journal.Withheld{Subject: pattern.Written, Pattern: true})
		}
	}
	return entries
}

// CheckLeft returns an error if withholding has left only titles and headers in the references, or in a batch item's row.
// A model would then make the whole document up. The references are those that [Filter.Apply] returned.
func (w *Filter) CheckLeft(references []workflow.File) error {
	if row := slices.IndexFunc(references, func(f workflow.File) bool { return facts.IsRow(f.Path) }); row >= 0 {
		references = references[row : row+1]
	}
	all := w.All()
	i := slices.IndexFunc(all, func(entry journal.Withheld) bool {
		return entry.Text != "" && slices.ContainsFunc(references, func(f workflow.File) bool { return f.Path == entry.Source })
	})
	if i < 0 || slices.ContainsFunc(references, hasFacts) {
		return nil
	}
	first := all[i]
	cause, cure := fmt.Sprintf("the task leaves out %q, which takes", first.Subject), "say more exactly what to leave out"
	if first.Pattern {
		cause, cure = fmt.Sprintf("the pattern %q withholds", first.Subject), "narrow it, or reword a title that it matches"
	}
	return fmt.Errorf("nothing is left to write from: %s %s, and no other fact remains; %s",
		cause, first.Place(), cure)
}

func hasFacts(file workflow.File) bool {
	passages, _ := facts.Passages(file.Path, file.Text) // A text that is past the parser's limits has been withheld whole.
	if len(passages) > 0 && (passages[0].Kind == facts.Heading || dataformat.IsSeparated(file.Path)) {
		passages = passages[1:]
	}
	return slices.ContainsFunc(passages, func(p facts.Piece) bool { return p.Kind != facts.TableHeader && api.CountWords(p.Text) > 0 })
}

// Conceal returns a text with an ellipsis in place of anything that is withheld.
func (w *Filter) Conceal(text string) string {
	if w.hidden == nil {
		return text
	}
	var places [][2]int
	index := newIndex(text)
	for _, s := range w.hidden {
		places = append(places, index.find(s)...)
	}
	slices.SortFunc(places, func(a, b [2]int) int { return a[0] - b[0] })
	var out strings.Builder
	done := 0
	for _, place := range places {
		if place[0] >= done {
			out.WriteString(text[done:place[0]] + "…")
		}
		done = max(done, place[1])
	}
	return out.String() + text[done:]
}

// Covers reports whether anything could be withheld of a source.
func (w *Filter) Covers(name string) bool {
	return len(w.Patterns) > 0 || slices.ContainsFunc(w.Judged, func(j journal.Withheld) bool { return j.Source == name })
}

// Redact removes the withheld text from a source, and keeps its line numbers. The name of a program's output is "".
func (w *Filter) Redact(name, text string) string {
	text, _ = w.redact(name, text)
	return text
}

// Read is like Redact for a file that is no reference, and keeps the matches for [Filter.All].
func (w *Filter) Read(name, text string) string {
	if w.read == nil {
		w.read = map[string][]journal.Withheld{}
	}
	text, w.read[name] = w.redact(name, text)
	return text
}

// redact is like Redact, and also returns what the patterns matched.
// A text that is past the parser's limits is withheld whole.
func (w *Filter) redact(name, text string) (_ string, matched []journal.Withheld) {
	if !w.Covers(name) {
		return text, nil
	}
	text = facts.UnixLines(text)
	passages, err := facts.Passages(name, text)
	if err != nil {
		return "", nil
	}
	note := func(pattern *workflow.Pattern, at facts.Piece, text string) {
		if text != "" {
			matched = append(matched, journal.Withheld{
				Source: name, Line: at.Line, Where: at.Where, Text: text, Subject: pattern.Written, Pattern: true,
			})
		}
	}
	if thinned := w.withoutColumns(name, text, passages, note); thinned != text {
		text = thinned
		passages, _ = facts.Passages(name, text) // The text has not grown, so it is within the parser's limits.
	}
	var out strings.Builder
	done, patterns := 0, w.matches(layout{text, passages, facts.IsProse(facts.ReadAs(name)), facts.IsRow(name)})
	for n, p := range passages {
		source := text[p.Start:p.End]
		kept := source
		if pattern := patterns[n]; pattern != nil {
			note(pattern, p, source)
			kept = ""
		}
		for _, j := range w.Judged {
			if j.Source == name && j.Line == p.Line && j.Text != "" {
				kept = strings.Replace(kept, j.Text, "", 1)
				if j.Text == source {
					kept = ""
				}
			}
		}
		if kept != source {
			out.WriteString(text[done:max(done, p.Start)] + padded(ended(kept, source), source))
			done = p.End
		}
	}
	slices.SortStableFunc(matched, func(a, b journal.Withheld) int { return a.Line - b.Line })
	return out.String() + text[done:], matched
}

// ended gives a full stop to what is kept of a sentence that lost its last clause, or it would run on into the next sentence.
func ended(kept, sentence string) string {
	if kept == "" || wording.IsEnded(kept) || !wording.IsEnded(sentence) {
		return kept
	}
	if kept = strings.TrimRight(kept, ",;，； \n"); wording.IsChinese(kept) {
		return kept + "。"
	}
	return kept + "."
}

// Apply returns the references with the withheld text removed, and sets Secrets.
// Known holds the other texts that the model is given: a figure or name that appears in them is not a secret.
func (w *Filter) Apply(sources []workflow.File, known []string) []workflow.File {
	references := slices.Clone(sources)
	w.matched, w.hidden = nil, nil
	for i, file := range sources {
		text, matched := w.redact(file.Path, file.Text)
		references[i].Text, w.matched, known = text, append(w.matched, matched...), append(known, text)
	}
	w.Secrets = []string{}
	all := w.All()
	if len(all) == 0 {
		return references
	}
	rest, answers := newIndex(strings.Join(known, "\n")), map[secret]bool{}
	isKnown := func(s secret) bool {
		if _, ok := answers[s]; !ok {
			answers[s] = rest.find(s) != nil
		}
		return answers[s]
	}
	for _, withheld := range all {
		text := strings.TrimSpace(withheld.Text)
		for _, s := range secretsOf(text, isKnown) {
			w.Secrets, w.hidden = append(w.Secrets, s.pattern()), append(w.hidden, s)
		}
		if len(text) > 1 && !isKnown(secret(text)) {
			w.hidden = append(w.hidden, secret(text))
		}
	}
	slices.Sort(w.hidden)
	w.hidden = slices.Compact(w.hidden)
	return references
}
