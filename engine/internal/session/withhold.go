package session

import (
	"slices"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/facts"
)

// redactSource removes the withheld text from a file that the model or a rule reads.
// A file that the stage may write is left whole, unless it is also a reference.
func (s *Stage) redactSource(name, text string) string {
	if !s.MayWrite(name) || s.isReference(name) {
		return s.Brief.withholding.Redact(name, text)
	}
	return text
}

// redactContext is like redactSource, but skips data files that are not references, such as a schema, which a missing line would break.
func (s *Stage) redactContext(name, text string) string {
	if !s.isReference(name) && !facts.IsMarkdown(name) && facts.Format(name) != "text" {
		return text
	}
	return s.redactSource(name, text)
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

// CheckNotesLeft returns an error if withholding has left the model nothing to write from.
func (s *Stage) CheckNotesLeft() error { return s.Brief.withholding.CheckLeft(s.Brief.References) }

// Conceal returns a text with an ellipsis in place of anything that is withheld. A driver passes each prompt through it.
func (s *Stage) Conceal(text string) string { return s.Brief.withholding.Conceal(text) }
