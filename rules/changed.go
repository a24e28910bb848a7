package rules

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules/api"
)

// Affected returns a function for the option Only. It selects each rule on the changed files, and on any other file
// the rules that read a changed one there, with those that they need. To find those out it runs expressions, and no other rule.
func Affected(ctx context.Context, tree *Tree, rules []*Rule, options Options, changed []string) (func(*Rule, string) bool, error) {
	a := &affected{changed: changed, isChanged: map[string]bool{}, readers: map[*Rule]map[string]bool{}, everywhere: map[*Rule]bool{}}
	for _, name := range changed {
		a.isChanged[name] = true
		if !tree.Exists(name) {
			a.goneWords = append(a.goneWords, linkWord(name))
			for dir := path.Dir(name); dir != "." && !a.isChanged[dir] && !tree.Exists(dir); dir = path.Dir(dir) {
				a.isChanged[dir], a.goneWords = true, append(a.goneWords, strings.ToLower(path.Base(dir)))
			}
		}
	}
	var probes []*Rule
	originals := map[*Rule]*Rule{}
	for _, r := range WithNeeds(rules) {
		if r.Expr == "" && a.touches(r.Context) || r.Scope == ProjectScope && slices.ContainsFunc(changed, r.Reads) {
			for _, needed := range WithNeeds([]*Rule{r}) {
				a.everywhere[needed] = true
			}
		} else if probe := r.probe(); probe != nil {
			probes, originals[probe] = append(probes, probe), r
		}
	}
	options.Hide, options.Only = nil, func(_ *Rule, name string) bool { return !a.isChanged[name] }
	c := &check{Options: options, tree: tree, noteReads: func(probe *Rule, doc *api.Document, w *ruleWorkspace) { a.note(originals[probe], doc, w.globs) }}
	_, err := c.all(ctx, probes)
	return func(r *Rule, name string) bool { return a.isChanged[name] || a.everywhere[r] || a.readers[r][name] }, err
}

type affected struct {
	changed   []string
	isChanged map[string]bool
	// goneWords has what a link to each file or folder that has gone would hold.
	goneWords  []string
	everywhere map[*Rule]bool

	mu      sync.Mutex
	readers map[*Rule]map[string]bool
}

// probe returns a rule that reads the other files that r's expressions would, or nil if they can read none.
func (r *Rule) probe() *Rule {
	probe := *r
	probe.needs = nil
	if r.Expr == "" {
		probe.Expr, probe.Command, probe.Scope, probe.facts = "true", nil, "", nil
		probe.checker.Check = func(context.Context, *api.Pass) ([]api.Finding, error) { return nil, nil }
		if r.when != nil {
			probe.facts = r.when.Facts
		}
	}
	reads := func(word string) bool { return strings.Contains(r.Expr+r.When, word) }
	if !slices.ContainsFunc([]string{"doc", "exists", "glob", "backlinks", "broken"}, reads) {
		return nil
	}
	return &probe
}

func (a *affected) touches(globs []string) bool {
	return len(globs) > 0 && slices.ContainsFunc(a.changed, func(name string) bool { return Covers(globs, name) })
}

// linkWord returns a word that a link to a file would hold.
func linkWord(name string) string {
	stem := strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	if dir := path.Dir(name); dir != "." && slices.Contains([]string{"index", "_index", "readme"}, stem) {
		return strings.ToLower(path.Base(dir))
	}
	return stem
}

// mayHaveBroken reports whether a broken link or image leads to a changed page, or names one that has gone.
func (a *affected) mayHaveBroken(doc *api.Document) bool {
	namesGone := func(url string) bool {
		url = strings.ToLower(unescape(url))
		return slices.ContainsFunc(a.goneWords, func(word string) bool { return strings.Contains(url, word) })
	}
	return slices.ContainsFunc(doc.Links, func(l api.Link) bool { return l.Broken && (a.isChanged[l.Page] || namesGone(l.URL)) }) ||
		slices.ContainsFunc(doc.Images, func(i api.Image) bool { return i.Broken && namesGone(i.URL) })
}

func (a *affected) note(r *Rule, doc *api.Document, read []string) {
	if !a.touches(read) && (!strings.Contains(r.Expr, "broken") || !a.mayHaveBroken(doc)) {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, needed := range WithNeeds([]*Rule{r}) {
		if a.readers[needed] == nil {
			a.readers[needed] = map[string]bool{}
		}
		a.readers[needed][doc.Path] = true
	}
}
