package session

import (
	"slices"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// redactShown removes the withheld text from a file that a tool shows to the model, unless the model itself made the file.
// If the model has opened the file, the report lists that text.
func (s *Stage) redactShown(tree *rules.Tree, name, text string, isOpened bool) string {
	filter := &s.Brief.withholding
	if !filter.Covers(name) || s.isReference(name) {
		return filter.Redact(name, text)
	}
	if before, isOwn := s.original(tree, name); isOwn && before == "" {
		return text
	} else if isOpened {
		return filter.Read(name, text)
	}
	return filter.Redact(name, text)
}

// redactContext removes the withheld text from a file that a rule consults. Unless they are references, it skips the
// stage's outputs, and data files such as a schema, which a missing line would break.
func (s *Stage) redactContext(name, text string) string {
	isText := facts.IsMarkdown(name) || facts.Format(name) == "text"
	if !s.isReference(name) && (!isText || rules.Covers(s.Outputs, name)) {
		return text
	}
	return s.Brief.withholding.Redact(name, text)
}

// wouldDropWithheld reports whether to write a file whole would lose a person's text that the model cannot see.
// An output that is no reference is there to be replaced.
func (s *Stage) wouldDropWithheld(tree *rules.Tree, name string) bool {
	if !s.Brief.withholding.Covers(name) || rules.Covers(s.Outputs, name) && !s.isReference(name) {
		return false
	}
	data, _ := s.originalBytes(tree, name)
	if data == nil {
		data, _ = tree.ReadFile(name) // A missing file has nothing to lose.
	}
	text, _ := s.text(name, data)
	return s.Brief.withholding.Redact(name, text) != text
}

// personsText maps each of the stage's files to the pieces in it that a person wrote: their edits, and what is withheld of it.
func (s *Stage) personsText() map[string][]string {
	pieces := map[string][]string{}
	if s.Edits.Wrote != nil {
		pieces[s.Outputs[0]] = slices.Clip(s.Edits.Wrote)
	}
	for _, w := range s.Brief.withholding.All() {
		if w.Text != "" && s.MayWrite(w.Source) {
			pieces[w.Source] = append(pieces[w.Source], w.Text)
		}
	}
	return pieces
}

func (s *Stage) isReference(name string) bool {
	return slices.ContainsFunc(s.Brief.References, func(f workflow.File) bool { return f.Path == name })
}

// FindsWithheld reports whether the driver should ask the judge which source sentences the task says to leave out.
// That is so if the stage has notes and the rule [workflow.WithheldRule] is on.
func (s *Stage) FindsWithheld() bool {
	return len(s.Brief.Notes()) > 0 && s.DraftRule(workflow.WithheldRule) != nil
}

// Withhold hides the sentences that the judge picked, in addition to those that the stage's patterns match.
// They are removed from the brief, from tool results and from the files that rules consult.
func (s *Stage) Withhold(judged []journal.Withheld) {
	b := &s.Brief
	known := []string{b.Within, b.Task, b.Rejection}
	for _, rule := range s.Checks {
		known = append(known, rule.Expr, rule.Description)
	}
	b.withholding.Judged = judged
	b.References = b.withholding.Apply(b.sources, known)
}

// CheckNotesLeft returns an error if withholding has left the model nothing to write from. With tools it can read other files.
func (s *Stage) CheckNotesLeft() error {
	if s.Mode == workflow.Tools && !s.IsRow {
		return nil
	}
	return s.Brief.withholding.CheckLeft(s.Brief.References)
}

// Conceal returns a text with an ellipsis in place of anything that is withheld. A driver passes each prompt through it.
func (s *Stage) Conceal(text string) string { return s.Brief.withholding.Conceal(text) }
