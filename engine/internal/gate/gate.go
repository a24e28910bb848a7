// Package gate checks a stage's files against its rules. It writes and records nothing itself, but a rule may run a
// program or ask the judge.
//
// [Gate.Run] checks that each output exists and is up to date, that the outline is followed in sections mode, and
// that the stage's rules and the draft pack pass. If the stage has overwritten a source, the rules that read sources
// run again on the original. Package session then adds a failure if a person's rejection is still unanswered.
//
// A checker that could not run gives an incomplete result, and never a pass.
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
	// Files gives the workspace. Options are passed to every rule, with the stage's references as their Context.
	Files   rules.TreeOptions
	Options rules.Options
	// Outline lists the headings that the output must contain, in sections mode.
	Outline []workflow.Heading
	// Wrote lists the files that the stage's model has written since the stage began.
	Wrote []string

	// DraftRules are the rules of the draft pack that apply. Their findings in Edited, the pieces of each file that a person
	// wrote, are dropped. Secrets are the patterns that [workflow.WithheldRule] looks for.
	DraftRules []*rules.Rule
	Edited     map[string][]string
	Secrets    []string

	// IsLeftOver reports whether an output was written for an older task or older references.
	IsLeftOver func(tree *rules.Tree, name string) bool
	// Original returns the bytes that a file had before the stage changed it, or nil if the stage has not.
	Original func(tree *rules.Tree, name string) ([]byte, error)
}

// Run runs every check on a tree of g.Files. Faults are problems that the driver found in the outputs.
func (g Gate) Run(ctx context.Context, tree *rules.Tree, faults []api.Finding) ([]rules.Result, error) {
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

// Check runs some rules on the stage's outputs. If the stage has no outputs, the rules read its references and the Markdown that it wrote.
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
	// If the stage names a private file, a rule that may not read it is incomplete. A private file that only a glob matches is skipped.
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

// treeWith returns the workspace with a draft in place of an output. The draft is a model's text, so it is never private.
func (g Gate) treeWith(output, draft string) *rules.Tree {
	files := g.Files.With(output, g.Files.Encodings.Bytes(output, draft))
	files.Private = func(name string, mayBeLinked bool) bool { return name != output && g.Files.Private(name, mayBeLinked) }
	return files.NewTree()
}

// Try checks a draft that is not on disk, so it skips the rules that run a program and the rerun on original sources.
// It runs the rules that ask a model only if askJudge is set.
func (g Gate) Try(ctx context.Context, output, draft string, askJudge bool) ([]rules.Result, error) {
	tree := g.treeWith(output, draft)
	results, err := g.Check(ctx, tree, slices.DeleteFunc(slices.Clone(g.Stage.Checks), func(r *rules.Rule) bool {
		return r.RunsProgram() || rules.Asks(r) && !askJudge
	}))
	if err != nil {
		return nil, err
	}
	if IsBlank(output, draft) {
		results = append(results, rules.NewResult(OutputRule, output, EmptyOutput))
	} else if g.Stage.Mode == workflow.Sections {
		results = append(results, g.checkOutline(tree))
	}
	return g.addDraftRules(ctx, tree, results)
}

// VetSchema returns an error if the schema of the stage's JSON output cannot be used.
func (g Gate) VetSchema(ctx context.Context) error {
	results, err := g.Check(ctx, g.treeWith(g.Stage.Outputs[0], "{}"), []*rules.Rule{g.Stage.Schema})
	if i := slices.IndexFunc(results, func(r rules.Result) bool { return r.Status == rules.Incomplete }); i >= 0 {
		return fmt.Errorf("%s: %s", results[i].Rule, results[i].Reason)
	}
	return err
}

// addDraftRules adds the results of the draft pack, without its findings in text that a person wrote.
func (g Gate) addDraftRules(ctx context.Context, tree *rules.Tree, results []rules.Result) ([]rules.Result, error) {
	more, err := g.Check(ctx, tree, g.DraftRules)
	for _, r := range more {
		if edited := g.Edited[r.Path]; len(edited) > 0 && len(r.Findings) > 0 {
			text, _ := workflow.ReadText(tree, r.Path) // The rule has just read it.
			cursor := facts.NewCursor(text)
			r.Findings = slices.DeleteFunc(r.Findings, func(f api.Finding) bool { return isEdited(edited, text, cursor.Offset(f.Line, f.Column)) })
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
func isEdited(edited []string, text string, at int) bool {
	return slices.ContainsFunc(edited, func(source string) bool {
		return strings.Contains(text[max(0, at-len(source)+1):min(len(text), at+len(source))], source)
	})
}

// IndexOf returns the index of the result for the same rule and file as r, or -1.
func IndexOf(results []rules.Result, r rules.Result) int {
	return slices.IndexFunc(results, func(other rules.Result) bool { return other.Rule == r.Rule && other.Path == r.Path })
}
