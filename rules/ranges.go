package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A locator gives the findings in one document their ends. It reads the document only once a finding needs that.
type locator struct {
	doc    *api.Document
	cursor *facts.Cursor
	links  map[api.Position]*api.Link
	// isLinkless keeps it from using the links, which the document has only if another rule reads them.
	isLinkless bool
	// isSandboxed says that the rule is a script or a module.
	isSandboxed bool
	// lineEnds has the column at which a line ends, so that a long line is measured once.
	lineEnds map[int]int
}

// settle keeps an end that the checker gave, if it is a possible one. Otherwise the finding
// ends with its Actual text, or else with the element that it is about, or else with its line.
func (r *locator) settle(f *api.Finding) {
	given := f.EndColumn > 0 && (f.EndLine > f.Line || f.EndLine == f.Line && f.EndColumn >= f.Column)
	if !given || f.Unplaced {
		f.EndLine, f.EndColumn = 0, 0
	}
	if f.Unplaced || f.Path != r.doc.Path {
		return
	}
	if r.cursor == nil {
		r.index()
	}
	at := r.cursor.Offset(f.Line, f.Column)
	stands := f.Actual != "" && strings.HasPrefix(r.doc.Raw[at:], f.Actual)
	link := r.links[api.Position{Line: f.Line, Column: f.Column}]
	if r.isLinkless {
		link = nil
	}
	switch {
	case stands, given && f.Actual == "":
		f.Target = api.Position{Line: f.Line, Column: f.Column}
	case link != nil && link.URL == f.Actual:
		f.Target = link.Target
	}
	end := endOf(f.Subject)
	_, isLink := f.Subject.(api.Link)
	switch {
	case given:
	case stands:
		f.EndLine, f.EndColumn = r.cursor.Position(at + len(f.Actual))
	case link != nil && (isLink || link.URL == f.Actual):
		f.EndLine, f.EndColumn = link.End.Line, link.End.Column
	case end.Line > 0:
		f.EndLine, f.EndColumn = end.Line, end.Column
	default:
		f.EndLine, f.EndColumn = f.Line, max(r.lineEnd(f.Line), f.Column)
	}
}

// endOf returns the place just after an element, or zero if that is not known.
func endOf(element any) api.Position {
	switch e := element.(type) {
	case api.Span:
		return e.End
	case api.Image:
		return e.End
	case api.Cell:
		return e.End
	case api.Emphasis:
		return e.End
	case api.Tag:
		return e.End
	}
	return api.Position{}
}

func (r *locator) index() {
	r.cursor, r.links, r.lineEnds = facts.NewCursor(r.doc.Raw), make(map[api.Position]*api.Link, len(r.doc.Links)), map[int]int{}
	for i := range r.doc.Links {
		link := &r.doc.Links[i]
		r.links[api.Position{Line: link.Line, Column: link.Column}] = link
	}
}

func (r *locator) lineEnd(line int) int {
	if r.lineEnds[line] == 0 {
		_, r.lineEnds[line] = r.cursor.Position(r.cursor.Offset(line, math.MaxInt))
	}
	return r.lineEnds[line]
}

// settleAll settles each finding, and gives each of its parts all that the part does not set.
func (r *locator) settleAll(findings []api.Finding) {
	for i := range findings {
		whole := &findings[i]
		r.settle(whole)
		whole.Subject, whole.Parts = nil, slices.Clone(whole.Parts) // The subject would keep the whole document in memory.
		for n, part := range whole.Parts {
			f := *whole
			f.Parts, f.Replacement, f.Unsafe = nil, part.Replacement, f.Unsafe || part.Unsafe
			f.Actual, f.Expected, f.Excess = cmp.Or(part.Actual, f.Actual), cmp.Or(part.Expected, f.Expected), cmp.Or(part.Excess, f.Excess)
			f.Wanted, f.Where = cmp.Or(part.Wanted, f.Wanted), cmp.Or(part.Where, f.Where)
			if part.Line > 0 {
				f.Line, f.Column, f.EndLine, f.EndColumn = part.Line, part.Column, part.EndLine, part.EndColumn
				f.Unplaced, f.Target = false, api.Position{}
				r.settle(&f)
			}
			whole.Parts[n] = f
		}
	}
}

// divide puts the parts of each settled finding in its stead.
func divide(findings []api.Finding) []api.Finding {
	if !slices.ContainsFunc(findings, func(f api.Finding) bool { return f.Parts != nil }) {
		return findings
	}
	var divided []api.Finding
	for _, whole := range findings {
		if whole.Parts == nil {
			divided = append(divided, whole)
		}
		divided = append(divided, whole.Parts...)
	}
	return divided
}

// Divide returns the findings in a document as a check reports them, each with its range and with its parts in its stead.
func Divide(doc *api.Document, findings []api.Finding) []api.Finding {
	(&locator{doc: doc}).settleAll(findings)
	return divide(findings)
}
