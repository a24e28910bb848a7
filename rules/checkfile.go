package rules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// syntaxRule names the result for front matter or data that does not parse,
// when no rule has failed on it.
const syntaxRule = "syntax"

// A rawResult is a result before the option Hide has seen it.
type rawResult struct {
	Result
	// Prints has the fingerprint of each finding, if that option is set.
	Prints []Fingerprint
	// IdleWaivers has the lines of the comments that switch the rule off where it finds nothing.
	IdleWaivers []int
	// isReusable says that it has just been made, and that it depends neither on the workspace nor on a rule that it needs.
	isReusable bool
}

// checkFile returns a result for each of the job's rules, in order, and perhaps one of syntaxRule and one of [WaiverRule].
func (c *check) checkFile(ctx context.Context, j job) []Result {
	saved := c.tree.recordOf(j.path)
	rawResults, open := c.recalled(j, saved)
	waivers := saved.Waivers
	if open != nil {
		rawResults, waivers = c.runRules(ctx, j, saved, c.factsOf(open), rawResults)
	}
	results := make([]Result, len(rawResults))
	for i, own := range rawResults {
		c.hide(own)
		own.Findings = divide(own.Findings)
		results[i] = own.Result
	}
	if idle := c.idleWaivers(j, waivers, rawResults); idle != nil {
		results = append(results, *idle)
	}
	return results
}

// runRules reads the wanted facts of a file, and makes the results that are missing. It also returns the file's waivers.
func (c *check) runRules(ctx context.Context, j job, saved record, wanted []string, rawResults []*rawResult) ([]*rawResult, []api.Waiver) {
	doc, err := c.tree.load(j.path, wanted)
	if err != nil {
		for i, r := range j.rules {
			rawResults[i] = &rawResult{Result: r.notRun(j.path, Incomplete, "cannot read the file: "+err.Error())}
			rawResults[i].Unreadable = true
		}
		return rawResults, nil
	}
	reported := doc.Syntax == nil || len(j.rules[0].needs) > 0 // An earlier wave saw it.
	private, ranges := c.tree.isPrivate(j.path), &locator{doc: doc}
	finish := func(result Result, opened string) *rawResult {
		ranges.settleAll(result.Findings)
		if private {
			opened = j.path
		}
		if opened != "" {
			redact(&result, opened)
		}
		return &rawResult{Result: result, Prints: c.fingerprints(result, ranges, opened != "")}
	}
	language := sync.OnceValue(func() string { return languageOf(doc) })
	for i, r := range j.rules {
		ranges.isLinkless, ranges.isSandboxed = !slices.Contains(r.facts, "links"), r.IsSandboxed()
		switch {
		case rawResults[i] != nil:
		case private && !r.isLocal():
			rawResults[i] = &rawResult{Result: c.withheld(r.Rule, j.path)}
		case len(r.Language) > 0 && !r.suits(language()):
			rawResults[i] = &rawResult{Result: r.notRun(j.path, Skipped, "the page's language is "+language()), isReusable: true}
			rawResults[i].Language = language()
		case doc.Syntax != nil && (slices.Contains(r.facts, "meta") || slices.Contains(r.facts, "data")):
			rawResults[i] = finish(r.newResult(j.path, *doc.Syntax), "")
			reported = reported || r.Severity == Error
		default:
			workspace := &ruleWorkspace{Tree: c.tree, rule: r.Rule}
			result, idle := c.runRule(ctx, r, doc, workspace)
			unmet, _ := c.unmetNeed(r.Rule, j.path)
			rawResults[i] = finish(result, workspace.opened)
			rawResults[i].IdleWaivers, rawResults[i].isReusable = idle, !workspace.isAsked && unmet == "" && ctx.Err() == nil
		}
	}
	c.store(j, saved, doc, rawResults)
	if !reported {
		rawResults = append(rawResults, finish(NewResult(syntaxRule, j.path, *doc.Syntax), ""))
	}
	return rawResults, doc.Waivers
}

// runRule runs a rule on a document. It also returns the lines of the comments that switch it off in vain.
func (c *check) runRule(ctx context.Context, r *boundRule, doc *api.Document, workspace api.Workspace) (_ Result, idle []int) {
	waivers := c.waiversOf(r.Rule, doc)
	pass := &api.Pass{
		Documents: []*api.Document{doc}, Args: r.Args, Vars: r.vars, Shared: c.Shared,
		Today: c.today, Timeout: r.Timeout, Workspace: workspace, Task: c.Task, Skills: c.Skills, Unabridged: c.Unabridged,
	}
	if result := c.skipped(ctx, r.Rule, pass, waivers); result != nil {
		return *result, nil
	}
	findings, err := c.runChecker(ctx, r, pass)
	if err == nil {
		findings, err = r.withoutIgnored(ctx, pass, findings)
	}
	result := r.newResult(doc.Path, findings...)
	result.Evidence, result.Shared, idle = pass.Evidence, pass.Sharing, waive(&result, waivers)
	if strings.Contains(r.Expr, ".broken") {
		result.Unknown = unknownLinks(doc, r.facts)
	}
	if len(result.Findings) == 0 {
		result.Status, result.URL = Pass, ""
	}
	if err != nil {
		result.Status, result.Reason, result.Shared, idle = Incomplete, err.Error(), nil, nil
	}
	for i := range result.Findings {
		r.reword(ctx, pass, &result.Findings[i])
		c.classify(r.Rule, &result.Findings[i])
	}
	return result, idle
}

// skipped returns the result of a rule that is not to run on a document, or else nil.
func (c *check) skipped(ctx context.Context, r *Rule, pass *api.Pass, waivers []api.Waiver) *Result {
	doc := pass.Documents[0]
	if reason, onlyWarned := c.unmetNeed(r, doc.Path); reason != "" && (!c.Gating || !onlyWarned || r.Severity != Error) {
		return new(r.notRun(doc.Path, Skipped, reason))
	} else if slices.ContainsFunc(waivers, func(w api.Waiver) bool { return w.Line == 0 }) {
		return new(r.notRun(doc.Path, Skipped, "a comment in the file switches it off"))
	}
	if r.when != nil {
		if against, err := r.when.Check(ctx, pass); err != nil {
			return new(r.notRun(doc.Path, Incomplete, "when: "+err.Error()))
		} else if len(against) > 0 {
			return new(r.notRun(doc.Path, Skipped, "`"+r.When+"` is false"))
		}
	}
	fact := r.lackedBy(doc.Path)
	if fact == "" {
		return nil
	}
	kind := cmp.Or(path.Ext(doc.Path), "plain text")
	result := r.notRun(doc.Path, Skipped,
		fmt.Sprintf("it reads %s, which Sluice does not find in a %s file; give the rule files or a when", fact, kind))
	if result.Unread = true; c.Gating && r.Severity == Error {
		result.Status = Incomplete
	}
	return &result
}

// lackedBy returns a fact that a rule cannot do without, and that a file's format does not have, or "".
// An expression needs every fact that it names, except that meta and data may stand for each other.
// Any other checker may ask for more than it needs.
func (r *Rule) lackedBy(name string) string {
	wanted := r.checker.Facts
	lacked := slices.DeleteFunc(slices.Clone(wanted), func(fact string) bool { return facts.Has(name, fact) })
	if slices.Contains(wanted, "meta") && slices.Contains(wanted, "data") && (facts.Has(name, "meta") || facts.Has(name, "data")) {
		lacked = slices.DeleteFunc(lacked, func(fact string) bool { return fact == "meta" || fact == "data" })
	}
	isRead := func(fact string) bool { return fact != "path" && fact != "format" && facts.Has(name, fact) }
	if len(lacked) == 0 || len(wanted) == len(api.FactNames()) || r.Expr == "" && slices.ContainsFunc(wanted, isRead) {
		return ""
	}
	return lacked[0]
}

// withoutIgnored leaves out the findings that start in text which the rule ignores.
func (r *Rule) withoutIgnored(ctx context.Context, pass *api.Pass, findings []api.Finding) ([]api.Finding, error) {
	if r.ignore == nil || len(findings) == 0 {
		return findings, nil
	}
	ignored, err := r.ignore.Check(ctx, pass)
	return slices.DeleteFunc(findings, func(f api.Finding) bool {
		isBefore := func(line, column int) bool { return f.Line < line || f.Line == line && f.Column < column }
		i := sort.Search(len(ignored), func(i int) bool { return isBefore(ignored[i].EndLine, ignored[i].EndColumn) })
		return !f.Unplaced && i < len(ignored) && !isBefore(ignored[i].Line, ignored[i].Column)
	}), err
}

// classify settles whether a finding's replacement is safe.
// A pack's replacement in a user's text file is not, since the file may be one such as requirements.txt.
func (c *check) classify(r *Rule, f *api.Finding) {
	switch {
	case r.Fix == FixOff:
		f.Replacement, f.Unsafe = nil, false
	case f.Replacement != nil:
		f.Unsafe = r.Fix == FixUnsafe || r.Fix != FixSafe && f.Unsafe || !c.Gating && !facts.IsMarkdown(f.Path) && isSlashedName(r.Name)
	}
	f.Parts = slices.Clone(f.Parts)
	for i := range f.Parts {
		f.Parts[i].Path = f.Path
		c.classify(r, &f.Parts[i])
	}
}

func (c *check) runChecker(ctx context.Context, r *boundRule, pass *api.Pass) (_ []api.Finding, err error) {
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
		if r.Scope == ProjectScope {
			pass.Context = all
			return c.shareOf(ctx, r, pass)
		}
		pass.Context = slices.DeleteFunc(slices.Clone(all), func(d *api.Document) bool { return d.Path == pass.Documents[0].Path })
	}
	if r.Ask == "" {
		return r.checker.Check(ctx, pass)
	} else if c.Ask == nil {
		return nil, errors.New("it asks a model, and there is none here")
	}
	c.asking.Lock()
	defer c.asking.Unlock()
	return c.Ask(ctx, r.Spec, pass)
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
