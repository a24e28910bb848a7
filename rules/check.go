package rules

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sluice.example/sluice/rules/api"
)

// Options say what to check. The zero value checks the whole tree.
type Options struct {
	// Paths are the files and folders to which the check is confined.
	Paths []string
	// Files are read by a rule that names none; the default is what Paths stand for.
	Files []string
	// Context is seen by a rule that names none.
	Context []string
	// Redact, if it is not nil, returns the text of a context file less what no checker is to see of it.
	Redact func(path, text string) string
	// Only, if it is not nil, says which of its files a rule is to read.
	Only func(r *Rule, path string) bool
	// Hide, if it is not nil, is given each result that passed or failed, with the fingerprint of each finding, and may
	// take findings out of it.
	// A rule with none left has passed, for those that need it too. Hide may be called from several goroutines at once.
	Hide func(result *Result, prints []Fingerprint)
	// Untrusted are globs of the files whose comments may not switch a rule off.
	Untrusted []string
	// Known, if it is not nil, names all the rules beside the built-in ones. A comment that switches none off is then noted.
	Known []string
	// Gating runs an error rule even if a rule that it needs has warned, so that a worse document cannot pass by skipping it.
	Gating bool
	// Unabridged lists every finding, where a module's would end at 1,000 for a file.
	Unabridged bool
	// Shared is the data that earlier stages have set.
	Shared map[string]any
	// Ask runs the rules that ask a model, one at a time. Without it they are incomplete. Task and Skills are for them.
	Ask    Asker
	Task   string
	Skills []api.Skill

	// Today is the date that rules see; the default is the local date.
	Today time.Time
}

// An Asker puts a rule's question to a model, as [api.Checker.Check] runs any other rule.
type Asker func(ctx context.Context, rule Spec, pass *api.Pass) ([]api.Finding, error)

// Check runs rules, and those that they need, and returns the results by path
// and then by rule. An error means that nothing could be checked, or that ctx ended.
func Check(ctx context.Context, tree *Tree, rules []*Rule, options Options) ([]Result, error) {
	c := &check{Options: options, tree: tree, outcomes: map[*Rule]map[string]outcome{}}
	if len(c.Paths) == 0 {
		c.Paths = []string{"."}
	}
	c.today = cmp.Or(c.Today, time.Now()).Format(time.DateOnly)
	if c.Files == nil {
		var err error
		c.Files, err = c.tree.Find(c.Paths...)
		if err != nil {
			return nil, err
		}
	}
	if err := c.scope(WithNeeds(rules)); err != nil {
		return nil, err
	}
	for _, wave := range waves(rules) {
		if err := c.run(ctx, wave); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(c.results, func(a, b Result) int { return cmp.Compare(a.Path, b.Path) })
	return c.results, nil
}

type check struct {
	Options
	tree    *Tree
	today   string
	results []Result
	// asking is held by the rule that has the model.
	asking sync.Mutex
	// files has the files that each rule is to read.
	files    map[*Rule][]string
	isNeeded map[*Rule]bool
	// outcomes has the results of the earlier waves, by path.
	outcomes map[*Rule]map[string]outcome
}

// WithNeeds returns the rules together with all that they need. Each comes after the ones that it needs.
func WithNeeds(rules []*Rule) []*Rule { return slices.Concat(waves(rules)...) }

// Asks reports whether any of the rules, or one that they need, asks a model.
func Asks(rules ...*Rule) bool {
	return slices.ContainsFunc(WithNeeds(rules), func(r *Rule) bool { return r.Ask != "" })
}

// RunsProgram reports whether the rule, or one that it needs, runs a program. A program reads only the files on disk.
func (r *Rule) RunsProgram() bool {
	return slices.ContainsFunc(WithNeeds([]*Rule{r}), func(r *Rule) bool { return len(r.Command) > 0 })
}

// IsSelfContained reports whether the rule needs neither a model nor a program.
func (r *Rule) IsSelfContained() bool { return !Asks(r) && !r.RunsProgram() }

// waves orders rules so that each comes a wave after all that it needs.
func waves(rules []*Rule) (waves [][]*Rule) {
	depths := map[*Rule]int{}
	var place func(*Rule) int
	place = func(r *Rule) int {
		depth, placed := depths[r]
		if placed {
			return depth
		}
		for _, needed := range r.needs {
			depth = max(depth, place(needed)+1)
		}
		if depth == len(waves) {
			waves = append(waves, nil)
		}
		depths[r], waves[depth] = depth, append(waves[depth], r)
		return depth
	}
	for _, r := range rules {
		place(r)
	}
	return waves
}

// A job is one file and the rules that read it.
type job struct {
	path    string
	rules   []*boundRule
	facts   []string
	results []Result
}

// A boundRule is a rule with its context, which is read when first needed.
type boundRule struct {
	*Rule
	context func() ([]*api.Document, error)
	// whole is nil unless the rule's scope is the project.
	whole *wholePass
	// These name its results in a [Store].
	lookupKey, storeKey func() string
}

func (c *check) run(ctx context.Context, wave []*Rule) error {
	jobs := c.plan(wave)
	var next atomic.Int64
	var workers sync.WaitGroup
	count := runtime.GOMAXPROCS(0)
	if slices.ContainsFunc(wave, func(r *Rule) bool { return r.IsSandboxed() }) { // One file is parsed while another waits for a guest.
		count *= 2
	}
	for range min(count, len(jobs)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(jobs) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				jobs[i].results = c.checkFile(ctx, jobs[i])
			}
		})
	}
	workers.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	total := 0
	for _, j := range jobs {
		total += len(j.results)
	}
	c.results = slices.Grow(c.results, total)
	for _, j := range jobs {
		for i, r := range j.rules {
			if c.isNeeded[r.Rule] {
				c.note(r.Rule, j.results[i])
			}
		}
		c.results = append(c.results, j.results...)
	}
	return nil
}

func (c *check) plan(wave []*Rule) []*job {
	byPath := map[string]*job{}
	for _, r := range wave {
		files := c.files[r]
		bound := &boundRule{Rule: r, context: sync.OnceValues(func() ([]*api.Document, error) { return c.contextOf(r) })}
		if c.bindKeys(bound); r.Scope == ProjectScope {
			bound.whole = &wholePass{documents: func() ([]*api.Document, error) { return c.allDocuments(r, files) }}
		}
		for _, name := range files {
			j := byPath[name]
			if j == nil {
				j = &job{path: name}
				byPath[name] = j
			}
			j.rules = append(j.rules, bound)
		}
	}
	jobs := slices.SortedFunc(maps.Values(byPath), func(a, b *job) int { return cmp.Compare(a.path, b.path) })
	for _, j := range jobs {
		j.facts = c.factsOf(j.rules)
		c.tree.expect(j.path, j.facts)
	}
	return jobs
}

// factsOf lists the facts that some rules read. A record also needs a file's digest, and its images with its links.
func (c *check) factsOf(rules []*boundRule) []string {
	wanted := []string{"path"}
	for _, r := range rules {
		if wanted = append(wanted, r.facts...); c.tree.options.Store != nil && r.readsLinks() {
			wanted = append(wanted, "links", "images")
		}
		if len(r.Language) > 0 {
			wanted = append(wanted, "meta", "prose")
		}
	}
	if c.tree.options.Store != nil {
		wanted = append(wanted, "sha256")
	}
	return wanted
}
