package session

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

// A ruleRunner runs a stage's rules with the stage's files, sources and shared data.
type ruleRunner struct {
	scope
	// answers keeps what a model has told the rules that ask one.
	answers api.Answers
	// edits are what a person has done to the stage's one output.
	edits *Edits
}

// check runs rules on the stage's outputs. If it has none, it runs them on its references and on the Markdown that it wrote.
func (run ruleRunner) check(ctx context.Context, tree *rules.Tree, list []*rules.Rule) ([]rules.Result, error) {
	if len(list) == 0 {
		return nil, nil
	}
	options := rules.Options{
		Paths: []string{"."}, Gating: true, Untrusted: slices.Concat(run.Untrusted, run.writable, run.Writable()),
		Shared: run.sharedAt(run.Stage), Skills: run.brief.Skills, Answers: run.answers, Redact: run.redactContext,
		Task: strings.TrimSpace(strings.Join([]string{run.brief.Within, run.Description, run.brief.Task}, "\n")),
	}
	if slices.Contains(list, run.DraftRule(workflow.WithheldRule)) {
		options.Shared["withheld"] = run.brief.withholding.secrets
	}
	for _, reference := range run.brief.References {
		options.Context = append(options.Context, reference.Path)
	}
	// A private file that the stage names makes a rule that may not read it incomplete, where one that a glob matches is skipped.
	for _, name := range slices.Concat(run.Outputs, run.References) {
		if run.isPrivate(name) {
			options.Paths = append(options.Paths, name)
		}
	}
	if len(run.Outputs) == 0 {
		options.Files = slices.Clone(options.Context)
		for _, name := range run.record.Wrote {
			if options.Files != nil && facts.IsMarkdown(name) && !slices.Contains(options.Files, name) {
				options.Files = append(options.Files, name)
			}
		}
		return rules.Check(ctx, tree, list, options)
	}
	files, err := tree.Glob(run.Outputs...)
	if err != nil {
		return nil, err
	}
	options.Files = append([]string{}, files...)
	// The gate has already failed on a missing output, so a rule that would read only such files is left out.
	isMissing := func(glob string) bool {
		return slices.Contains(run.Outputs, glob) && !workflow.IsGlob(glob) && !slices.Contains(files, glob)
	}
	list = slices.DeleteFunc(slices.Clone(list), func(r *rules.Rule) bool {
		return len(files)+len(r.Files) == 0 || len(r.Files) > 0 && !slices.ContainsFunc(r.Files, func(glob string) bool { return !isMissing(glob) })
	})
	return rules.Check(ctx, tree, list, options)
}

// try runs the gate on a draft of a file, without writing it.
func (run ruleRunner) try(ctx context.Context, output, draft string, judged bool) ([]rules.Result, error) {
	tree := run.gateTree().Withhold(func(name string) bool { return name != output && run.isPrivate(name) })
	tree.Put(output, run.Encoding.Bytes(output, draft))
	results, err := run.check(ctx, tree, slices.DeleteFunc(slices.Clone(run.Checks), func(rule *rules.Rule) bool {
		return slices.ContainsFunc(rules.WithNeeds([]*rules.Rule{rule}), func(r *rules.Rule) bool { return r.Ask != "" && !judged || len(r.Command) > 0 })
	}))
	if err != nil {
		return nil, err
	}
	if isBlank(output, draft) {
		results = append(results, rules.Judged(OutputRule, output, emptyOutput))
	} else if run.Mode == workflow.Sections {
		results = append(results, run.checkOutline(tree))
	}
	return run.addDraftRules(ctx, tree, results)
}

// addDraftRules adds the results of the draft pack. It judges only a model's work: not what a person wrote, and not a document that has already passed.
func (run ruleRunner) addDraftRules(ctx context.Context, tree *rules.Tree, results []rules.Result) ([]rules.Result, error) {
	if len(run.Outputs) == 0 || run.record.End.PassedGate() {
		return results, nil
	}
	more, err := run.check(ctx, tree, run.DraftRules)
	for _, r := range more {
		if len(run.edits.Wrote) > 0 && len(r.Findings) > 0 {
			text, _ := workflow.ReadText(tree, r.Path) // The rule has just read it.
			cursor := facts.NewCursor(text)
			r.Findings = slices.DeleteFunc(r.Findings, func(f api.Finding) bool { return run.edits.cover(text, cursor.Offset(f.Line, f.Column)) })
			if len(r.Findings) == 0 {
				r.Status = rules.Pass
			}
		}
		if r.Status != rules.Skipped && indexOf(results, r) < 0 {
			results = append(results, r)
		}
	}
	return results, err
}

// checkAgainstOriginals keeps a model from passing by changing a source to agree with its text. If the stage has rewritten
// a source, each rule that is given sources runs again with the earlier version, and a worse result replaces the one in results.
func (run ruleRunner) checkAgainstOriginals(ctx context.Context, results []rules.Result) error {
	list := slices.DeleteFunc(rules.WithNeeds(run.Checks), func(r *rules.Rule) bool { return !r.IsSandboxed() && r.Ask == "" })
	originals, err := run.rewrittenSources(list)
	if err != nil || len(originals) == 0 {
		return err
	}
	tree := run.gateTree()
	for name, data := range originals {
		tree.Put(name, data)
	}
	again, err := run.check(ctx, tree, list)
	cure := "This stage has changed " + strings.Join(slices.Sorted(maps.Keys(originals)), ", ") + ", and its text must also agree with the earlier version"
	for _, r := range again {
		_, isSource := originals[r.Path]
		i := indexOf(results, r)
		if isSource || i < 0 || results[i].Blocks() || !r.Blocks() && r.Status != rules.Incomplete {
			continue
		}
		for j := range r.Findings {
			r.Findings[j].Suggestion = cure
		}
		results[i] = r
	}
	return err
}

// rewrittenSources returns the earlier bytes of each source of the rules that the stage has written. A new file has none.
// A file that the stage is asked to write does not count, unless it is a reference that only a glob of the outputs matches.
func (run ruleRunner) rewrittenSources(list []*rules.Rule) (map[string][]byte, error) {
	if len(list) == 0 || run.Mode == "" {
		return nil, nil
	}
	tree := run.gateTree()
	var sources []string
	for _, rule := range list {
		names, _ := tree.Glob(rule.Context...) // The rule has already met any folder that cannot be listed.
		sources = append(sources, slices.DeleteFunc(names, func(name string) bool { return rules.Covers(run.Outputs, name) })...)
	}
	for _, reference := range run.brief.References {
		sources = append(sources, reference.Path)
	}
	originals := map[string][]byte{}
	for _, name := range sources {
		if slices.Contains(run.Outputs, name) {
			continue
		}
		digest, isOwn := run.original(tree, name)
		if isOwn && digest == "" {
			originals[name] = []byte{}
		} else if isOwn {
			data, err := run.journal.Kept(digest)
			if err != nil {
				return nil, fmt.Errorf("the stage has changed its source %s, and %w; save the source as you want it, and run again", name, err)
			}
			originals[name] = data
		}
	}
	return originals, nil
}

// indexOf returns the index of the result for the same rule and file as r, or -1.
func indexOf(results []rules.Result, r rules.Result) int {
	return slices.IndexFunc(results, func(other rules.Result) bool { return other.Rule == r.Rule && other.Path == r.Path })
}
