// Package fix repairs documents block by block, with a finding's own replacement or with a model.
//
// A change stays only if its finding goes and no other appears, and every other byte stays as it was.
// The package returns repairs and writes nothing.
package fix

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A Fixer repairs the files of one workspace, one after another. It writes nothing.
type Fixer struct {
	// Tree returns the workspace as it is now.
	Tree    func() *rules.Tree
	Rules   []*rules.Rule
	Options rules.Options
	// Mend asks a model. If it is nil, or once it has failed, only findings that carry a replacement are mended.
	Mend func(context.Context, chat.Mending) (string, error)
	// Tries is how often one block is asked for.
	Tries int
	// Unasked holds the first error from Mend. Once it is set, the Fixer makes no more model calls.
	Unasked error

	repaired map[string][]byte // The checks of later files see these repairs, whether they are written or not.
	// linkers has, for each page, the files that link to an anchor of it. It is nil until an edit changes an anchor.
	linkers map[string][]string
}

// A Repair is a file as it was and as it should be, and the findings that this mends.
type Repair struct {
	Before, After []byte
	Mended        []Mended
	// Found has the results that did not pass before the repair, and Err says why the file was left alone. Package project sets both, and a [Fixer] neither.
	Found []rules.Result
	Err   error
}

// Mended is a finding that a repair has removed.
type Mended struct {
	api.Finding
	Rule    string
	ByModel bool
}

// A file is one being repaired.
type file struct {
	*Fixer
	Repair
	name, text string
	encoding   facts.Encoding
	rules      []*rules.Rule
	// open has the findings that the file has now, and tried those of the last text that was tried.
	open, tried []Mended
	// waiting names the rules that a need keeps from running on the file now, and triedWaiting those on the last text that was tried.
	waiting, triedWaiting []string
}

// File returns the repair of one document. Until [Fixer.Written] is called, the checks of other files see it as repaired.
func (x *Fixer) File(ctx context.Context, name string) (Repair, error) {
	f := &file{Fixer: x, name: name}
	// A program would read the file on disk, not the repair being tried.
	f.rules = slices.DeleteFunc(slices.Clone(x.Rules), func(r *rules.Rule) bool {
		return !r.Reads(name) || slices.ContainsFunc(rules.WithNeeds([]*rules.Rule{r}), func(r *rules.Rule) bool { return len(r.Command) > 0 })
	})
	var err error
	tree := x.Tree()
	f.encoding = tree.Encoding()
	f.Before, err = tree.ReadFile(name)
	if err == nil {
		f.text, err = tree.Decode(name, f.Before)
	}
	if err != nil {
		return Repair{}, err
	}
	f.After, err = f.encoding.Encode(f.text, f.Before)
	if err != nil || !bytes.Equal(f.After, f.Before) {
		return Repair{}, errors.New("it cannot be saved again byte for byte; save it as UTF-8")
	}
	f.open, err = f.check(ctx, f.Before)
	f.waiting = f.triedWaiting
	if err == nil {
		err = f.replace(ctx)
	}
	if err == nil {
		err = f.rewrite(ctx)
	}
	if x.repaired == nil {
		x.repaired = map[string][]byte{}
	}
	if err == nil && f.Mended != nil {
		x.repaired[name] = f.After
	}
	return f.Repair, err
}

// Written discards the pending repair of name, so that later checks read that file from disk.
func (x *Fixer) Written(name string) { delete(x.repaired, name) }

var errIncomplete = errors.New("a checker could not do its job, so no repair can be judged")

// treeWith returns the workspace with the repairs so far, and with data as this file.
func (f *file) treeWith(data []byte) *rules.Tree {
	tree := f.Tree()
	tree.Change(f.repaired)
	tree.Put(f.name, data)
	return tree
}

func (f *file) check(ctx context.Context, data []byte) (findings []Mended, err error) {
	options := f.Options
	options.Paths, options.Unabridged = []string{f.name}, true
	results, err := rules.Check(ctx, f.treeWith(data), f.rules, options)
	f.triedWaiting = nil
	for _, r := range results {
		if r.Status == rules.Skipped && slices.ContainsFunc(f.rules, func(rule *rules.Rule) bool { return rule.Name == r.Rule && len(rule.Needs) > 0 }) {
			f.triedWaiting = append(f.triedWaiting, r.Rule)
		}
		if r.Status == rules.Incomplete && r.Path == f.name {
			err = errIncomplete
		}
		for _, finding := range r.Findings {
			findings = append(findings, Mended{Finding: finding, Rule: r.Rule})
		}
	}
	return findings, err
}

// identity leaves out digits, since a line number or a share in a message moves with any edit.
func identity(m Mended) string {
	return m.Rule + "\x00" + m.Path + "\x00" + strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, m.Message)
}

// gone returns those of the targets that an edit has mended, or nil if a finding has appeared.
func gone(before, after, targets []Mended) (mended []Mended) {
	counts := map[string]int{}
	for _, m := range before {
		counts[identity(m)]++
	}
	for _, m := range after {
		counts[identity(m)]--
		if counts[identity(m)] < 0 {
			return nil
		}
	}
	for _, m := range targets {
		counts[identity(m)]--
		if counts[identity(m)] >= 0 {
			mended = append(mended, m)
		}
	}
	return mended
}

// try keeps a text if it mends any of the targets and breaks nothing.
func (f *file) try(ctx context.Context, text string, targets []Mended, byModel bool) (kept bool, err error) {
	data, open, mended, err := f.judge(ctx, text, targets)
	waiting := f.triedWaiting
	f.tried = open
	if err != nil || mended == nil {
		return false, err
	}
	if harms, err := f.breaksLinks(data); harms || err != nil {
		return false, err
	}
	for _, m := range mended {
		m.ByModel = byModel
		f.Mended = append(f.Mended, m)
	}
	f.text, f.After, f.open, f.waiting = text, data, open, waiting
	return true, nil
}

func (f *file) judge(ctx context.Context, text string, targets []Mended) (data []byte, open, mended []Mended, err error) {
	data, err = f.encoding.Encode(text, f.Before)
	if err == nil && text != f.text {
		open, err = f.check(ctx, data)
		if err == nil {
			// The findings of a rule that could not run before were there already.
			judged := slices.DeleteFunc(slices.Clone(open), func(m Mended) bool { return slices.Contains(f.waiting, m.Rule) })
			mended = gone(f.open, judged, targets)
		}
	}
	return data, open, mended, ctx.Err() // Any other fault only refuses this text.
}
