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
	c := &check{Options: options, tree: tree, bound: map[*Rule]*boundRule{}}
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
	unread, err := c.scope(c.bind(rules))
	if err != nil {
		return nil, err
	}
	groups := [][]Result{unread}
	for _, wave := range waves(rules) {
		groups = append(groups, c.run(ctx, wave)...)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	results := slices.Concat(groups...)
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(a.Path, b.Path) })
	return results, nil
}

type check struct {
	Options
	tree  *Tree
	today string
	bound map[*Rule]*boundRule
	// asking is held by the rule that has the model.
	asking sync.Mutex
}

// A boundRule is a rule with all that one check knows of it.
type boundRule struct {
	*Rule
	files []string
	// isNeeded says that a rule with files needs this one. Then outcomes has its results by path.
	isNeeded bool
	outcomes map[string]outcome
	// context reads its context when that is first needed.
	context func() ([]*api.Document, error)
	whole   wholePass
	// These name its results in a [Store]. The latter is made from the context as it was parsed, so the two differ if a
	// file changes in between.
	lookupKey, storeKey func() string
}

// bind returns the rules together with all that they need, in the order of [WithNeeds].
func (c *check) bind(rules []*Rule) (bound []*boundRule) {
	for _, r := range WithNeeds(rules) {
		c.bound[r] = &boundRule{
			Rule: r, outcomes: map[string]outcome{},
			context:   sync.OnceValues(func() ([]*api.Document, error) { return c.contextOf(r) }),
			lookupKey: sync.OnceValue(func() string { return c.ruleKey(r, c.tree.FileDigest) }),
			storeKey:  sync.OnceValue(func() string { return c.ruleKey(r, c.tree.parsedDigest) }),
		}
		bound = append(bound, c.bound[r])
	}
	return bound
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
	path  string
	rules []*boundRule
}

// run checks the files of a wave side by side, and returns the results of each. Some are nil if ctx ends.
func (c *check) run(ctx context.Context, wave []*Rule) [][]Result {
	jobs := c.plan(wave)
	results := make([][]Result, len(jobs))
	var next atomic.Int64
	var workers sync.WaitGroup
	count := runtime.GOMAXPROCS(0)
	if slices.ContainsFunc(wave, (*Rule).IsSandboxed) { // One file is parsed while another waits for a guest.
		count *= 2
	}
	for range min(count, len(jobs)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(jobs) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				results[i] = c.checkFile(ctx, jobs[i])
			}
		})
	}
	workers.Wait()
	for i, j := range jobs {
		for n, r := range j.rules {
			if r.isNeeded && results[i] != nil {
				c.note(r, results[i][n])
			}
		}
	}
	return results
}

func (c *check) plan(wave []*Rule) (jobs []job) {
	readers := map[string][]*boundRule{}
	for _, r := range wave {
		for _, name := range c.bound[r].files {
			readers[name] = append(readers[name], c.bound[r])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(readers)) {
		jobs = append(jobs, job{name, readers[name]})
		c.tree.expect(name, c.factsOf(readers[name]))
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
