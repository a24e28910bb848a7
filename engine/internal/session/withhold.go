package session

import (
	"slices"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/facts"
)

// applyWithholding sets the brief's references to its sources less what is withheld.
func (b *Brief) applyWithholding(stage *workflow.Stage) {
	known := []string{b.Within, b.Task, b.Rejection}
	for _, rule := range stage.Checks {
		known = append(known, rule.Expr, rule.Description)
	}
	b.References = b.withholding.Apply(b.sources, known)
}

// redactSource returns the text of a file that the model or a rule is to consult, less what is withheld.
// What the stage writes is no source.
func (s *scope) redactSource(name, text string) string {
	if !s.MayWrite(name) || s.isReference(name) {
		return s.brief.withholding.Redact(name, text)
	}
	return text
}

// redactContext leaves alone data that is no reference, such as a schema, which a missing line would break.
func (s *scope) redactContext(name, text string) string {
	if !s.isReference(name) && !facts.IsMarkdown(name) && facts.Format(name) != "text" {
		return text
	}
	return s.redactSource(name, text)
}

func (s *scope) isReference(name string) bool {
	return slices.ContainsFunc(s.brief.References, func(f workflow.File) bool { return f.Path == name })
}

// FindsWithheld reports whether a model is to say what the task leaves out. That takes references, and the rule that stands for it.
func (s *Stage) FindsWithheld() bool {
	return len(s.Brief.Notes()) > 0 && s.DraftRule(workflow.WithheldRule) != nil
}

// Withhold takes what a model has picked out of the brief, the tools' results and the rules' context, as the stage's own patterns are.
func (s *Stage) Withhold(judged []journal.Withheld) {
	s.Brief.withholding.Judged = judged
	s.Brief.applyWithholding(s.Stage)
}

// Conceal returns a text with an ellipsis in place of anything that is withheld. A driver passes each prompt through it.
func (s *Stage) Conceal(text string) string { return s.Brief.withholding.Conceal(text) }
