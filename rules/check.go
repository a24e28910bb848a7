package rules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// Options say what to check. The zero value checks the whole tree.
type Options struct {
	// Paths are the files and folders to which the check is confined.
	Paths []string
	// Files are read by a rule that names none; the default is what Paths stand for.
	Files []string
	// Context is seen by a rule that names none.
	Context []string
	// Untrusted are globs of the files whose comments may not switch a rule off.
	Untrusted []string
	// Gating runs an error rule even if a rule that it needs has warned, so that a worse document cannot pass by skipping it.
	Gating bool
	// Unabridged lists every finding, where a module's would end at 1,000 for a file.
	Unabridged bool
	// Shared is the data that earlier stages have set.
	Shared map[string]any
	// Task, Skills and Answers are for a rule that asks a model.
	Task    string
	Skills  []api.Skill
	Answers api.Answers
	// Today is the date that rules see; the default is the local date.
	Today time.Time
}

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
		c.Files, err = tree.Find(c.Paths...)
		if err != nil {
			return nil, err
		}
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
	// outcomes are those of the earlier waves, by path.
	outcomes map[*Rule]map[string]outcome
}

// WithNeeds returns the rules together with all that they need. Each comes after the ones that it needs.
func WithNeeds(rules []*Rule) []*Rule { return slices.Concat(waves(rules)...) }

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
}

func (c *check) run(ctx context.Context, wave []*Rule) error {
	jobs, err := c.plan(wave)
	if err != nil {
		return err
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(jobs)) {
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
	for _, j := range jobs {
		for i, r := range j.rules {
			c.note(r.Rule, j.results[i])
		}
		c.results = append(c.results, j.results...)
	}
	return nil
}

func (c *check) plan(wave []*Rule) ([]*job, error) {
	byPath := map[string]*job{}
	for _, r := range wave {
		if r.IsOff() {
			c.results = append(c.results, r.unjudged("", Skipped, `its severity is "off"`))
			continue
		}
		files, err := c.filesOf(r)
		if err != nil {
			return nil, err
		}
		bound := &boundRule{Rule: r, context: sync.OnceValues(func() ([]*api.Document, error) { return c.contextOf(r) })}
		if r.Scope == ProjectScope {
			bound.whole = &wholePass{documents: func() ([]*api.Document, error) { return c.allDocuments(r, files) }}
		}
		for _, name := range files {
			j := byPath[name]
			if j == nil {
				j = &job{path: name, facts: []string{"path"}}
				byPath[name] = j
			}
			j.rules, j.facts = append(j.rules, bound), append(j.facts, r.facts...)
		}
	}
	jobs := slices.SortedFunc(maps.Values(byPath), func(a, b *job) int { return cmp.Compare(a.path, b.path) })
	for _, j := range jobs {
		c.tree.expect(j.path, j.facts)
	}
	return jobs, nil
}

// filesOf records a result for a rule that has no files: it never just passes.
func (c *check) filesOf(r *Rule) ([]string, error) {
	inScope := c.Files
	everywhere, err := c.Files, error(nil)
	if name := cleanGlob(c.Paths[0]); len(r.Files) > 0 && len(c.Paths) == 1 && c.isOwnFile(r, name) { // Nothing need be listed.
		inScope = []string{name}
	} else if len(r.Files) > 0 {
		everywhere, err = c.tree.Glob(r.Files...)
		for _, name := range c.Paths { // A file that is named is checked, though hidden.
			name = cleanGlob(name)
			if c.tree.kind(name) == regular && slices.ContainsFunc(r.Files, func(glob string) bool { return matchGlob(cleanGlob(glob), name) }) {
				everywhere = append(everywhere, name)
			}
		}
		slices.Sort(everywhere)
		everywhere = slices.Compact(everywhere)
		inScope = c.confine(everywhere)
	}
	excluded := func(name string) bool { return Covers(r.Exclude, name) }
	inScope = slices.DeleteFunc(slices.Clone(inScope), excluded)
	if err != nil || len(inScope) > 0 {
		return inScope, err
	}
	wanted := "Markdown or MDX"
	if len(r.Files) > 0 {
		wanted = strings.Join(r.Files, ", ")
	} else {
		everywhere, err = c.tree.Find(".")
	}
	if err != nil {
		return nil, err
	}
	result := r.unjudged("", Skipped, "its files are outside the paths given")
	if len(slices.DeleteFunc(everywhere, excluded)) == 0 {
		result = r.judged("", api.Finding{
			Message: "no file in the workspace matches " + wanted, Actual: "0 files", Expected: "at least 1",
			Suggestion: "Correct the rule's files and exclude, or add the file",
		})
	}
	c.note(r, result)
	c.results = append(c.results, result)
	return nil, nil
}

// isOwnFile reports whether a path is a file that a rule reads: one of its globs matches it, or it is Markdown in one of its folders.
func (c *check) isOwnFile(r *Rule, name string) bool {
	return c.tree.kind(name) == regular && !Covers(r.Exclude, name) && slices.ContainsFunc(r.Files, func(glob string) bool {
		return matchGlob(cleanGlob(glob), name) || facts.IsMarkdown(name) && within(cleanGlob(glob), name)
	})
}

// confine keeps the files that lie within the paths given.
func (c *check) confine(files []string) (kept []string) {
	paths := map[string]bool{}
	for _, name := range c.Paths {
		paths[cleanGlob(name)] = true
	}
	for _, name := range files {
		above := name
		for !paths[above] && above != "." {
			above = cleanGlob(above + "/..")
		}
		if paths[above] {
			kept = append(kept, name)
		}
	}
	return kept
}

func (c *check) contextOf(r *Rule) ([]*api.Document, error) {
	names := c.Context
	if len(r.Context) > 0 {
		var err error
		names, err = c.tree.Glob(r.Context...)
		if err != nil {
			return nil, err
		}
		// A private file that only a glob matches is left out. One that is named is refused below.
		names = slices.DeleteFunc(names, func(name string) bool { return c.tree.isPrivate(name) && !slices.Contains(r.Context, name) })
		if len(names) == 0 {
			return nil, fmt.Errorf("no file matches its context, %s", strings.Join(r.Context, ", "))
		}
	}
	read := c.tree.Document
	if r.isLocal() {
		read = c.tree.document
	}
	docs := make([]*api.Document, len(names))
	for i, name := range names {
		var err error
		docs[i], err = read(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read its context: %s: %w", name, err)
		}
	}
	return docs, nil
}
