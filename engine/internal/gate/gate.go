// Package gate holds a stage's files to its rules. It reads, and it writes and records nothing.
//
// A gate runs three sets of checks: that each output is there and is this run's work, the stage's own rules, and the
// draft pack. A checker that could not run gives an incomplete result, and never a pass.
package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A Gate is a stage's rules, with all that they may see.
type Gate struct {
	Stage *workflow.Stage
	// Files gives the workspace. Options has what every rule is given, with the stage's references as its Context.
	Files   rules.TreeOptions
	Options rules.Options
	// Outline has the headings that the one output must have, in sections mode.
	Outline []workflow.Heading
	// Wrote lists the files that the stage's model has written since the stage began.
	Wrote []string

	// DraftRules are the rules of the draft pack that apply. They pass over Edited, which has the pieces that a person
	// wrote. Secrets has the patterns that the pack's rule on withheld text looks for.
	DraftRules      []*rules.Rule
	Edited, Secrets []string

	// IsLeftOver reports whether an output was written for an older task or older references.
	IsLeftOver func(tree *rules.Tree, name string) bool
	// Original returns the bytes that a file had before the stage changed it, or nil if the stage has not.
	Original func(tree *rules.Tree, name string) ([]byte, error)
}

// Judge runs every check on a tree of g.Files. Faults are what the driver knows to be wrong with the outputs.
func (g Gate) Judge(ctx context.Context, tree *rules.Tree, faults []api.Finding) ([]rules.Result, error) {
	outputs, err := g.checkOutputs(tree, faults)
	if err != nil {
		return nil, err
	}
	results, err := g.Check(ctx, tree, g.Stage.Checks)
	if err == nil {
		err = g.checkAgainstOriginals(ctx, results)
	}
	if err == nil {
		results, err = g.addDraftRules(ctx, tree, results)
	}
	return append(outputs, results...), err
}

// Check runs some rules on the stage's outputs. If it has none, it runs them on its references and on the Markdown that it wrote.
func (g Gate) Check(ctx context.Context, tree *rules.Tree, list []*rules.Rule) ([]rules.Result, error) {
	if len(list) == 0 {
		return nil, nil
	}
	options, outputs := g.Options, g.Stage.Outputs
	options.Paths, options.Gating = []string{"."}, true
	if slices.Contains(list, g.Stage.DraftRule(workflow.WithheldRule)) {
		options.Shared = map[string]any{}
		maps.Copy(options.Shared, g.Options.Shared)
		options.Shared["withheld"] = g.Secrets
	}
	// A private file that the stage names makes a rule that may not read it incomplete. One that a glob matches is skipped.
	for _, name := range slices.Concat(outputs, g.Stage.References) {
		if g.Files.Private(name, true) {
			options.Paths = append(options.Paths, name)
		}
	}
	if len(outputs) == 0 {
		options.Files = slices.Clone(options.Context)
		for _, name := range g.Wrote {
			if options.Files != nil && facts.IsMarkdown(name) && !slices.Contains(options.Files, name) {
				options.Files = append(options.Files, name)
			}
		}
		return rules.Check(ctx, tree, list, options)
	}
	files, err := tree.Glob(outputs...)
	if err != nil {
		return nil, err
	}
	options.Files = append([]string{}, files...)
	// The gate has already failed on a missing output, so a rule that would read only such files is left out.
	mayExist := func(glob string) bool {
		return !slices.Contains(outputs, glob) || workflow.IsGlob(glob) || slices.Contains(files, glob)
	}
	list = slices.DeleteFunc(slices.Clone(list), func(r *rules.Rule) bool {
		return len(files)+len(r.Files) == 0 || len(r.Files) > 0 && !slices.ContainsFunc(r.Files, mayExist)
	})
	return rules.Check(ctx, tree, list, options)
}

// Try judges a draft of a file that is not on disk, so it leaves out the rules that run a program.
// It runs the rules that ask a model only if judged is set.
func (g Gate) Try(ctx context.Context, output, draft string, judged bool) ([]rules.Result, error) {
	files := g.Files.With(output, g.Files.Encodings.Bytes(output, draft))
	files.Private = func(name string, mayBeLinked bool) bool { return name != output && g.Files.Private(name, mayBeLinked) }
	tree := files.NewTree()
	results, err := g.Check(ctx, tree, slices.DeleteFunc(slices.Clone(g.Stage.Checks), func(r *rules.Rule) bool {
		return r.RunsProgram() || rules.Asks(r) && !judged
	}))
	if err != nil {
		return nil, err
	}
	if IsBlank(output, draft) {
		results = append(results, rules.Judged(OutputRule, output, EmptyOutput))
	} else if g.Stage.Mode == workflow.Sections {
		results = append(results, g.checkOutline(tree))
	}
	return g.addDraftRules(ctx, tree, results)
}

// VetSchema returns an error if the stage's schema cannot be used, so that no model call is spent on it.
func (g Gate) VetSchema(ctx context.Context) error {
	if g.Stage.Schema == nil || facts.Format(g.Stage.Outputs[0]) != "json" {
		return nil
	}
	output := g.Stage.Outputs[0]
	results, err := g.Check(ctx, g.Files.With(output, g.Files.Encodings.Bytes(output, "{}")).NewTree(), []*rules.Rule{g.Stage.Schema})
	if i := slices.IndexFunc(results, func(r rules.Result) bool { return r.Status == rules.Incomplete }); i >= 0 {
		return fmt.Errorf("%s: %s", results[i].Rule, results[i].Reason)
	}
	return err
}

// addDraftRules adds the results of the draft pack, less its findings in what a person wrote.
func (g Gate) addDraftRules(ctx context.Context, tree *rules.Tree, results []rules.Result) ([]rules.Result, error) {
	more, err := g.Check(ctx, tree, g.DraftRules)
	for _, r := range more {
		if len(g.Edited) > 0 && len(r.Findings) > 0 {
			text, _ := workflow.ReadText(tree, r.Path) // The rule has just read it.
			cursor := facts.NewCursor(text)
			r.Findings = slices.DeleteFunc(r.Findings, func(f api.Finding) bool { return g.isEdited(text, cursor.Offset(f.Line, f.Column)) })
			if len(r.Findings) == 0 {
				r.Status = rules.Pass
			}
		}
		if r.Status != rules.Skipped && IndexOf(results, r) < 0 {
			results = append(results, r)
		}
	}
	return results, err
}

// isEdited reports whether a person wrote the text at an offset.
func (g Gate) isEdited(text string, at int) bool {
	return slices.ContainsFunc(g.Edited, func(source string) bool {
		return strings.Contains(text[max(0, at-len(source)+1):min(len(text), at+len(source))], source)
	})
}

// IndexOf returns the index of the result for the same rule and file as r, or -1.
func IndexOf(results []rules.Result, r rules.Result) int {
	return slices.IndexFunc(results, func(other rules.Result) bool { return other.Rule == r.Rule && other.Path == r.Path })
}
