package rules

import (
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// scope settles the files of each rule. The rules come after those that they need.
func (c *check) scope(rules []*Rule) error {
	c.files, c.isNeeded = map[*Rule][]string{}, map[*Rule]bool{}
	var unread []Result
	for _, r := range slices.Backward(rules) {
		if r.IsOff() {
			unread = append(unread, r.notRun("", Skipped, `its severity is "off"`))
			continue
		}
		files, err := c.filesOf(r)
		if err != nil {
			return err
		}
		if len(files) == 0 {
			var result Result
			files, result, err = c.filesElsewhere(r)
			if err != nil {
				return err
			}
			// A rule that another needs is run wherever its files are, since that one could not be judged otherwise.
			if !c.isNeeded[r] || len(files) == 0 {
				files, unread = nil, append(unread, result)
				c.note(r, result)
			}
		}
		for _, other := range r.needs {
			c.isNeeded[other] = c.isNeeded[other] || len(files) > 0
		}
		c.files[r] = files
	}
	slices.Reverse(unread)
	c.results = unread
	return nil
}

// filesOf returns the files of a rule that lie within the paths given.
func (c *check) filesOf(r *Rule) ([]string, error) {
	files := c.Files
	if name := cleanGlob(c.Paths[0]); len(r.Files) > 0 && len(c.Paths) == 1 && c.isOwnFile(r, name) { // Nothing need be listed.
		files = []string{name}
	} else if len(r.Files) > 0 {
		everywhere, err := c.tree.Glob(r.Files...)
		if err != nil {
			return nil, err
		}
		for _, name := range c.Paths { // A file that is named is checked, though hidden.
			name = cleanGlob(name)
			if c.tree.kind(name) == regular && slices.ContainsFunc(r.Files, func(glob string) bool { return matchGlob(cleanGlob(glob), name) }) {
				everywhere = append(everywhere, name)
			}
		}
		slices.Sort(everywhere)
		files = c.confine(slices.Compact(everywhere))
	}
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		return Covers(r.Exclude, name) || c.Only != nil && !c.Only(r, name)
	}), nil
}

// filesElsewhere returns all the files of a rule that has none within the paths, and its result if it is not run on them.
// That is never a pass.
func (c *check) filesElsewhere(r *Rule) (files []string, result Result, err error) {
	wanted := "Markdown or MDX"
	if len(r.Files) > 0 {
		wanted = strings.Join(r.Files, ", ")
		files, err = c.tree.Glob(r.Files...)
	} else {
		files, err = c.tree.Find(".")
	}
	if files = slices.DeleteFunc(files, func(name string) bool { return Covers(r.Exclude, name) }); len(files) > 0 {
		return files, r.notRun("", Skipped, "its files are outside the paths given"), err
	}
	return nil, r.newResult("", api.Finding{
		Message: "no file in the workspace matches " + wanted, Actual: "0 files", Expected: "at least 1",
		Suggestion: "Correct the rule's files and exclude, or add the file",
	}), err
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

// contextFiles lists the files of a rule's context that are in the workspace, in the order of its globs.
func (c *check) contextFiles(r *Rule) ([]string, error) {
	if len(r.Context) == 0 && r.packed == nil {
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
func (c *check) contextOf(r *Rule) ([]*api.Document, error) {
	var packed []*api.Document
	names, err := c.contextFiles(r)
	if err == nil && r.packed != nil {
		packed, err = r.packed()
	}
	if err != nil {
		return nil, err
	}
	read := c.tree.Document
	if r.isLocal() {
		read = c.tree.document
	}
	docs := make([]*api.Document, len(names))
	for i, name := range names {
		var err error
		if facts.IsConverted(name) {
			docs[i], err = c.tree.convertedDocument(name)
		} else {
			docs[i], err = read(name)
		}
		if err == nil && c.Redact != nil {
			if text := c.Redact(name, docs[i].Raw); text != docs[i].Raw {
				docs[i], err = parseSource(name, text)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read its context: %s: %w", name, err)
		}
	}
	return slices.Concat(packed, docs), nil
}
