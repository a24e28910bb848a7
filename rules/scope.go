package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// scope settles the files of each rule, and returns the results of the rules that have none. That is never a pass.
// The rules come after those that they need.
func (c *check) scope(rules []*boundRule) (unread []Result, err error) {
	for _, r := range slices.Backward(rules) {
		if r.IsOff() {
			unread = append(unread, r.notRun("", Skipped, `its severity is "off"`))
			continue
		}
		if r.files, err = c.filesOf(r.Rule); err != nil {
			return nil, err
		}
		if len(r.files) == 0 {
			elsewhere, err := c.allFiles(r.Rule)
			if err != nil {
				return nil, err
			}
			// A rule that another needs is run wherever its files are, since that one could not be judged otherwise.
			if !r.isNeeded || len(elsewhere) == 0 {
				unread = append(unread, r.unread(elsewhere))
				c.note(r, unread[len(unread)-1])
				continue
			}
			r.files = elsewhere
		}
		for _, other := range r.needs {
			c.bound[other].isNeeded = true
		}
	}
	slices.Reverse(unread)
	return unread, nil
}

// unread returns the result of a rule that has no files within the paths, given those that it has elsewhere.
func (r *Rule) unread(elsewhere []string) Result {
	if len(elsewhere) > 0 {
		return r.notRun("", Skipped, "its files are outside the paths given")
	}
	return r.newResult("", api.Finding{
		Message: "no file in the workspace matches " + cmp.Or(strings.Join(r.Files, ", "), "Markdown or MDX"),
		Actual:  "0 files", Expected: "at least 1", Suggestion: "Correct the rule's files and exclude, or add the file",
	})
}

// allFiles returns the files of a rule in the whole workspace.
func (c *check) allFiles(r *Rule) ([]string, error) {
	globs := r.Files
	if len(globs) == 0 {
		globs = []string{"."}
	}
	files, err := c.tree.Glob(globs...)
	return slices.DeleteFunc(files, func(name string) bool { return Covers(r.Exclude, name) }), err
}

// filesOf returns the files of a rule that lie within the paths given.
func (c *check) filesOf(r *Rule) ([]string, error) {
	files := slices.Clone(c.Files)
	if len(r.Files) > 0 {
		files = c.namedFiles(r)
		if len(files) < len(c.Paths) { // Otherwise nothing need be listed.
			everywhere, err := c.tree.Glob(r.Files...)
			if err != nil {
				return nil, err
			}
			files = append(files, c.confine(everywhere)...)
		}
		files = sortedSet(files)
	}
	return slices.DeleteFunc(files, func(name string) bool { return Covers(r.Exclude, name) || c.Only != nil && !c.Only(r, name) }), nil
}

// namedFiles returns the paths that are files of a rule, though they may be hidden: one of its globs matches them, or
// they are Markdown in one of its folders.
func (c *check) namedFiles(r *Rule) (files []string) {
	for _, name := range c.Paths {
		name = cleanGlob(name)
		takesIn := func(glob string) bool {
			return matchGlob(cleanGlob(glob), name) || facts.IsMarkdown(name) && within(cleanGlob(glob), name)
		}
		if c.tree.kind(name) == regular && slices.ContainsFunc(r.Files, takesIn) {
			files = append(files, name)
		}
	}
	return files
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

// contextFiles lists the files of a rule's context that are in the workspace, in the order of its globs.
func (c *check) contextFiles(r *Rule) ([]string, error) {
	if len(r.Context) == 0 && len(r.packed) == 0 {
		return c.Context, nil
	}
	names, listed := []string(nil), map[string]bool{}
	for _, glob := range r.Context {
		found, err := c.tree.Glob(glob)
		if err != nil {
			return nil, err
		} else if len(found) == 0 && !hasWildcards(glob) {
			return nil, unmatchedContext(r, glob)
		}
		for _, name := range found {
			// A private file that only a glob matches is left out. One that is named is refused when it is read.
			if !listed[name] && (!c.tree.isPrivate(name) || slices.Contains(r.Context, name)) {
				names, listed[name] = append(names, name), true
			}
		}
	}
	if len(names) == 0 && len(r.Context) > 0 {
		return nil, unmatchedContext(r, strings.Join(r.Context, ", "))
	}
	return names, nil
}

func unmatchedContext(r *Rule, globs string) error {
	if isSlashedName(r.Name) && r.Name != r.Test() {
		return fmt.Errorf("no file matches its context, %s; for a file of its pack, write %s%[1]s", globs, PackPrefix)
	}
	return fmt.Errorf("no file matches its context, %s", globs)
}

// contextOf returns the files of a rule's pack, and then its context in the workspace.
func (c *check) contextOf(r *Rule) (docs []*api.Document, _ error) {
	names, err := c.contextFiles(r)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(r.packedNames, names) {
		doc, err := c.contextDocument(r, name)
		if err != nil {
			return nil, fmt.Errorf("cannot read its context: %s: %w", name, err)
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

func (c *check) contextDocument(r *Rule, name string) (*api.Document, error) {
	if packed := r.packed[name]; packed != nil {
		return packed()
	}
	read := (&ruleWorkspace{Tree: c.tree, rule: r}).Document
	if facts.IsConverted(name) {
		read = c.tree.convertedDocument
	}
	doc, err := read(name)
	if err == nil && c.Redact != nil {
		if text := c.Redact(name, doc.Raw); text != doc.Raw {
			return parseSource(name, text)
		}
	}
	return doc, err
}
