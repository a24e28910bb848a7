package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
)

// syntaxRule names the result for front matter or data that does not parse,
// when no rule has failed on it.
const syntaxRule = "syntax"

// A judgement is a result before the option Hide has seen it.
type judgement struct {
	Result
	// Prints has the fingerprint of each finding, if that option is set.
	Prints []Fingerprint
	// isSelfContained says that the rule asked the workspace nothing, and that no rule which it needs kept it from running.
	isSelfContained bool
}

// checkFile returns a result for each of the job's rules, in order, and perhaps one of syntaxRule.
func (c *check) checkFile(ctx context.Context, j *job) []Result {
	saved := c.tree.recordOf(j.path)
	judgements, wanted := c.recalled(j, saved), j.facts
	var open []*boundRule
	for i, r := range j.rules {
		if judgements[i] == nil {
			open = append(open, r)
		}
	}
	if len(open) < len(j.rules) {
		wanted = c.factsOf(open)
	}
	if open != nil {
		judgements = c.judgeFile(ctx, j, saved, wanted, judgements)
	}
	results := make([]Result, len(judgements))
	for i, own := range judgements {
		c.hide(own)
		own.Findings = divide(own.Findings)
		results[i] = own.Result
	}
	return results
}

// judgeFile reads the wanted facts of a file, and makes the judgements that are missing.
func (c *check) judgeFile(ctx context.Context, j *job, saved *record, wanted []string, judgements []*judgement) []*judgement {
	doc, err := c.tree.load(j.path, wanted)
	if err != nil {
		for i, r := range j.rules {
			judgements[i] = &judgement{Result: r.unjudged(j.path, Incomplete, "cannot read the file: "+err.Error())}
		}
		return judgements
	}
	reported := doc.Syntax == nil || len(j.rules[0].needs) > 0 // An earlier wave saw it.
	private, ranges := c.tree.isPrivate(j.path), &ranger{doc: doc}
	finish := func(result Result, opened string) *judgement {
		ranges.settleAll(result.Findings)
		if private {
			opened = j.path
		}
		if opened != "" {
			redact(&result, opened)
		}
		return &judgement{Result: result, Prints: c.fingerprints(result, ranges, opened != "")}
	}
	made := make([]*judgement, len(j.rules))
	for i, r := range j.rules {
		ranges.isLinkless = !slices.Contains(r.facts, "links")
		switch {
		case judgements[i] != nil:
			continue
		case private && !r.isLocal():
			made[i] = &judgement{Result: c.withheld(r.Rule, j.path)}
		case doc.Syntax != nil && (slices.Contains(r.facts, "meta") || slices.Contains(r.facts, "data")):
			made[i] = finish(r.judged(j.path, *doc.Syntax), "")
			reported = reported || r.Severity == Error
		default:
			workspace := &ruleWorkspace{Tree: c.tree, rule: r.Rule}
			result := c.judge(ctx, r, doc, workspace)
			unmet, _ := c.unmetNeed(r.Rule, j.path)
			made[i] = finish(result, workspace.opened)
			made[i].isSelfContained = workspace.globs == nil && unmet == "" && ctx.Err() == nil
			if c.noteReads != nil && r.isLocal() {
				c.noteReads(r.Rule, doc, workspace)
			}
		}
		judgements[i] = made[i]
	}
	c.store(j, saved, doc, made)
	if !reported {
		judgements = append(judgements, finish(Judged(syntaxRule, j.path, *doc.Syntax), ""))
	}
	return judgements
}

func (c *check) judge(ctx context.Context, r *boundRule, doc *api.Document, workspace api.Workspace) Result {
	if reason, onlyWarned := c.unmetNeed(r.Rule, doc.Path); reason != "" && (!c.Gating || !onlyWarned || r.Severity != Error) {
		return r.unjudged(doc.Path, Skipped, reason)
	}
	waived := c.waivedLines(r.Rule, doc)
	if waived[0] {
		return r.unjudged(doc.Path, Skipped, "a comment in the file switches it off")
	}
	pass := &api.Pass{
		Documents: []*api.Document{doc}, Args: r.Args, Vars: r.vars, Shared: c.Shared,
		Today: c.today, Timeout: r.Timeout, Workspace: workspace, Task: c.Task, Skills: c.Skills, Answers: c.Answers, Unabridged: c.Unabridged,
	}
	if r.when != nil {
		if against, err := r.when.Check(ctx, pass); err != nil {
			return r.unjudged(doc.Path, Incomplete, "when: "+err.Error())
		} else if len(against) > 0 {
			return r.unjudged(doc.Path, Skipped, "`"+r.When+"` is false")
		}
	}
	findings, err := r.run(ctx, pass)
	result := r.judged(doc.Path, findings...)
	result.Evidence, result.Shared = pass.Evidence, pass.Sharing
	result.Findings = slices.DeleteFunc(result.Findings, func(f api.Finding) bool { return f.Path == doc.Path && waived[f.Line] })
	result.Waived = len(findings) - len(result.Findings)
	if strings.Contains(r.Expr, ".broken") {
		result.Unknown = unknownLinks(doc, r.facts)
	}
	if len(result.Findings) == 0 {
		result.Status, result.URL = Pass, ""
	}
	if err != nil {
		result.Status, result.Reason, result.Shared = Incomplete, err.Error(), nil
	}
	for i := range result.Findings {
		r.reword(ctx, pass, &result.Findings[i])
	}
	return result
}

func (r *boundRule) run(ctx context.Context, pass *api.Pass) (_ []api.Finding, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the checker crashed: %v", cause)
		}
	}()
	if r.Expr == "" { // An expression reads other files through doc().
		all, err := r.context()
		if err != nil {
			return nil, err
		}
		if r.whole != nil {
			pass.Context = all
			return r.whole.share(ctx, r.checker, pass)
		}
		pass.Context = slices.DeleteFunc(slices.Clone(all), func(d *api.Document) bool { return d.Path == pass.Documents[0].Path })
	}
	return r.checker.Check(ctx, pass)
}

// reword puts the author's message and suggestion in place of the checker's.
func (r *Rule) reword(ctx context.Context, pass *api.Pass, f *api.Finding) {
	original := *f
	if r.message != nil {
		f.Message = r.message.Render(ctx, pass, original)
	}
	if r.suggestion != nil {
		f.Suggestion = r.suggestion.Render(ctx, pass, original)
	}
}

// waivedLines holds 0 if the rule is off for the whole file.
func (c *check) waivedLines(r *Rule, doc *api.Document) map[int]bool {
	if len(doc.Waivers) == 0 || Covers(c.Untrusted, doc.Path) {
		return nil
	}
	lines := map[int]bool{}
	for _, waiver := range doc.Waivers {
		for line := waiver.Line; waiver.Rule == r.Name && line <= max(waiver.Line, waiver.EndLine); line++ {
			lines[line] = true
		}
	}
	return lines
}

// unknownLinks counts those among the facts that a rule reads.
func unknownLinks(doc *api.Document, facts []string) (n int) {
	for _, link := range doc.Links {
		if link.Unknown && slices.Contains(facts, "links") {
			n++
		}
	}
	for _, image := range doc.Images {
		if image.Unknown && slices.Contains(facts, "images") {
			n++
		}
	}
	return n
}
