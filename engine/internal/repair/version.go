package repair

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A version is a document's text with its findings. It does not change once it has been checked.
type version struct {
	Verdict
	path string
	// saved is the text with the file's line ends. text uses Unix line ends, and all offsets refer to it.
	saved, text string
	cursor      *facts.Cursor
	pieces      func() []facts.Piece
	page        func() page
	// counts holds the number of findings of each identity.
	counts map[string]int

	// changes lead here from the first version. edited is the span of the last change, and byModel says that a model wrote it.
	changes []Change
	edited  span
	byModel bool
}

// A span is the bytes from start up to end.
type span struct{ start, end int }

func (s span) overlaps(other span) bool {
	return s.start < max(other.end, other.start+1) && other.start < max(s.end, s.start+1)
}

func spanOf(pieces ...facts.Piece) span { return span{pieces[0].Start, pieces[len(pieces)-1].End} }

// An edit replaces a span with new text. Its targets are the findings that it is meant to mend, under which the change is reported.
type edit struct {
	span
	text    string
	targets []Finding
	byModel bool
	// reshapes says that a replacement is meant to change the page's shape.
	reshapes bool
	// around is the sentence that contains the span, if the change should be reported with that context.
	around span
}

func insertion(at int, text string) edit { return edit{span: span{at, at}, text: text} }

func (l *Loop) newVersion(saved string, verdict Verdict) *version {
	v := &version{Verdict: verdict, path: l.Path, saved: saved, text: facts.UnixLines(saved), counts: map[string]int{}}
	v.cursor = facts.NewCursor(v.text)
	v.pieces = sync.OnceValue(func() []facts.Piece { return piecesOf(l.Path, v.text) })
	v.page = sync.OnceValue(func() page { return l.newPage(v) })
	for _, f := range v.Findings {
		v.counts[identity(f)]++
	}
	return v
}

// piecesOf splits a text into pieces. It returns nil for a data file, and for a text that is past the parser's limits.
func piecesOf(path, text string) []facts.Piece {
	if !facts.IsMarkdown(path) && facts.Format(path) != "text" {
		return nil
	}
	pieces, _ := facts.Pieces(path, text, false)
	return pieces
}

func (v *version) source(s span) string { return v.text[s.start:s.end] }

func (v *version) lineStart(at int) int { return strings.LastIndexByte(v.text[:at], '\n') + 1 }

// identity returns a key for a finding that survives edits to the text around it. Digits are left out, since they may be lines or counts.
func identity(f Finding) string {
	about := f.Actual
	switch {
	case f.Shortfall > 0:
		about = "too few"
	case f.Excess > 0:
		about = "too many"
	case f.Wanted != "":
		about = f.Wanted + string(f.Where)
	case f.Unplaced && f.Expected != "":
		about = ""
	case f.Unplaced || f.Actual == "":
		about = f.Message
	}
	about = strings.Join(strings.FieldsFunc(about, unicode.IsDigit), "")
	return strings.Join([]string{f.Rule, f.Path, f.Kind, f.Expected, about}, "\x00")
}

// key tells apart findings of one identity that lie in different sentences.
func (v *version) key(f Finding) string {
	if unit := v.unit(f); unit != nil && !f.isAddition() {
		return identity(f) + v.source(spanOf(unit...))
	}
	return identity(f)
}

// isAddition reports whether a finding asks for more text, and is not about any that is there.
func (f Finding) isAddition() bool {
	return f.Unplaced && f.Excess == 0 || f.Where == api.Before || f.Where == api.After
}

// isLength reports whether a finding says that a text is too long.
func (f Finding) isLength() bool { return f.Excess > 0 && f.Unit != "" }

// weight returns the total weight of the findings with the identity of f. It is 0 once they are all mended.
func (v *version) weight(f Finding) (weight int) {
	id := identity(f)
	for _, other := range v.Findings {
		if other.Rule == f.Rule && identity(other) == id {
			weight += other.Weight()
		}
	}
	return weight
}

// reduces reports whether a version, which may be nil, has less of a finding than an earlier one.
func (v *version) reduces(earlier *version, f Finding) bool {
	return v != nil && v.weight(f) < earlier.weight(f)
}

// newFinding returns a finding whose identity occurs more often than is allowed, preferring a finding at the last edit.
// It skips the rules that were waiting, since their findings were there already.
func (v *version) newFinding(allowed map[string]int, waiting []string) (surplus Finding, found bool) {
	for _, f := range v.Findings {
		if id := identity(f); v.counts[id] <= allowed[id] || slices.Contains(waiting, f.Rule) {
			continue
		}
		if surplus, found = f, true; !f.Unplaced && v.rangeOf(f).overlaps(v.edited) {
			break
		}
	}
	return surplus, found
}

// brings reports whether a version has a finding that an earlier one does not.
func (v *version) brings(earlier *version) bool {
	_, found := v.newFinding(earlier.counts, earlier.Waiting)
	return found
}

// rangeOf returns a finding's span, which is the whole text if the finding has no line.
func (v *version) rangeOf(f Finding) span {
	if f.Unplaced {
		return span{0, len(v.text)}
	}
	start := v.cursor.Offset(f.Line, f.Column)
	return span{start, max(start, v.cursor.Offset(cmp.Or(f.EndLine, f.Line), f.EndColumn))}
}

// within returns the pieces that a span touches.
func (v *version) within(s span) []facts.Piece {
	all := v.pieces()
	first := sort.Search(len(all), func(i int) bool { return all[i].End > s.start })
	past := sort.Search(len(all), func(i int) bool { return all[i].Start >= max(s.end, s.start+1) })
	return all[first:max(first, past)]
}

// unit returns the smallest text that can be rewritten for a finding: the pieces of one block that it touches, or else nil.
func (v *version) unit(f Finding) []facts.Piece {
	if f.Unplaced || f.Path != v.path {
		return nil
	}
	pieces := v.within(v.rangeOf(f))
	if len(pieces) == 0 || pieces[0].Kind == facts.Field {
		return nil
	}
	if other := slices.IndexFunc(pieces, func(p facts.Piece) bool { return p.Block != pieces[0].Block }); other >= 0 {
		return pieces[:other]
	}
	return pieces
}

// apply returns the saved text with some edits made. New lines end as the line that they are put into does.
func (v *version) apply(edits []edit) string {
	var out strings.Builder
	saved, done := v.cursor, 0
	if v.saved != v.text {
		saved = facts.NewCursor(v.saved)
	}
	for _, e := range edits {
		if v.saved != v.text {
			line, column := v.cursor.Position(e.start)
			e.start, e.end = saved.Offset(line, column), saved.Offset(v.cursor.Position(e.end))
			e.text = strings.ReplaceAll(e.text, "\n", lineEnd(v.saved, e.start))
		}
		out.WriteString(v.saved[done:e.start] + e.text)
		done = e.end
	}
	return out.String() + v.saved[done:]
}

// lineEnd returns how the line at an offset ends, or for the last line how the first does.
func lineEnd(text string, at int) string {
	n := strings.IndexAny(text[at:], "\r\n")
	if n < 0 {
		at, n = 0, strings.IndexAny(text, "\r\n")
	}
	if strings.HasPrefix(text[at+n:], "\r\n") {
		return "\r\n"
	}
	return text[at+n : at+n+1]
}

// follow records the edits that turned an earlier version into this one. An edit to the text of the last change is merged into that change.
func (v *version) follow(earlier *version, edits []edit) {
	v.changes = slices.Clone(earlier.changes)
	left, shift := maps.Clone(earlier.counts), 0
	for _, e := range edits {
		shown := cmp.Or(e.around, e.span)
		c := Change{
			Before: earlier.source(shown), After: earlier.text[shown.start:e.start] + e.text + earlier.text[e.end:shown.end], ByModel: e.byModel,
		}
		c.Before, c.After = strings.TrimSpace(c.Before), strings.TrimSpace(c.After)
		for i, f := range e.targets {
			if id := identity(f); left[id] > v.counts[id] || i == len(e.targets)-1 && c.Findings == nil {
				c.Findings = append(c.Findings, f)
				left[id]--
			}
		}
		if n := len(v.changes); n > 0 && len(edits) == 1 && c.Before != "" && e.overlaps(earlier.edited) &&
			strings.Contains(v.changes[n-1].After, c.Before) {
			last := v.changes[n-1]
			v.changes[n-1] = Change{
				slices.Concat(last.Findings, c.Findings), last.Before, strings.Replace(last.After, c.Before, c.After, 1), last.ByModel || c.ByModel,
			}
		} else {
			v.changes = append(v.changes, c)
		}
		start := shown.start + shift
		shift += len(e.text) - (e.end - e.start)
		v.edited, v.byModel = span{start, shown.end + shift}, e.byModel
	}
}
