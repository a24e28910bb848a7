// Package prose holds a document's prose as one text to search, and maps any part of it back to the source. Package
// facts builds a [Text], and packages pattern and textrule search it.
package prose

import (
	"cmp"
	"iter"
	"sort"
	"strings"
	"sync"
)

// Mask stands in the text for each piece that a reader sees and that is no prose, such as code or a path.
const Mask = "\uFFFC"

// A Range is the bytes from Start up to End.
type Range struct{ Start, End int }

// A Text is a sequence of blocks, such as headings, paragraphs and cells. A line break inside one is a space,
// or nothing between Chinese characters. It is safe for concurrent use.
type Text struct {
	text, source string
	runs         []run
	blocks       []block // They are in the order of the source.
	memo         sync.Map
}

// A run is a stretch of the text with the stretch of the source that it came from.
type run struct {
	shown, source Range
	masked        bool
}

type block struct {
	shown, source Range
	runs          []run
	// reach is the furthest source offset of this block or an earlier one. Hidden text is a block inside another.
	reach int
}

// String returns the blocks, each followed by a line feed.
func (t *Text) String() string { return t.text }

// Source returns the text that offsets in the source count in. It has Unix line ends.
func (t *Text) Source() string { return t.source }

// Memo returns what compute gave when it was first called with this key.
func (t *Text) Memo(key any, compute func() any) any {
	value, ok := t.memo.Load(key)
	if !ok {
		value, _ = t.memo.LoadOrStore(key, compute())
	}
	return value
}

// Blocks returns the range of each block.
func (t *Text) Blocks() []Range {
	ranges := make([]Range, len(t.blocks))
	for i, b := range t.blocks {
		ranges[i] = b.shown
	}
	return ranges
}

// Within yields the part of each block that came from a range of the source. With whole set, it yields all of each
// block that the range touches.
func (t *Text) Within(source Range, whole bool) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		first := sort.Search(len(t.blocks), func(i int) bool { return t.blocks[i].reach > source.Start })
		for _, b := range t.blocks[first:] {
			if b.source.Start >= source.End {
				return
			}
			part := b.shown
			if !whole {
				_, part = project(b.runs, source, run.inSource, run.inText)
			}
			if b.source.End > source.Start && part.Start < part.End && !yield(part) {
				return
			}
		}
	}
}

func (r run) inText() Range   { return r.shown }
func (r run) inSource() Range { return r.source }

// project carries a range from the text to the source, or back. It also returns the runs that the range touches.
func project(runs []run, r Range, from, to func(run) Range) (touched []run, image Range) {
	start := sort.Search(len(runs), func(i int) bool { return from(runs[i]).End > r.Start })
	end := sort.Search(len(runs), func(i int) bool { return from(runs[i]).Start >= r.End })
	if start >= end { // The range lies between two runs, as a line break does.
		at := to(runs[max(0, start-1)]).End
		return nil, Range{at, at}
	}
	first, last := runs[start], runs[end-1]
	image = Range{to(first).Start, to(last).End}
	if first.isExact() {
		image.Start += max(0, r.Start-from(first).Start)
	}
	if last.isExact() {
		image.End -= max(0, from(last).End-r.End)
	}
	return runs[start:end], Range{image.Start, max(image.Start, image.End)}
}

// isExact reports whether each byte of the run is one byte of the source.
func (r run) isExact() bool {
	return !r.masked && r.shown.End-r.shown.Start == r.source.End-r.source.Start
}

// Locate returns where a range of the text stands in the source. It is plain if the source has no markup there.
func (t *Text) Locate(shown Range) (source Range, plain bool) {
	runs, source := project(t.runs, shown, run.inText, run.inSource)
	plain = len(runs) > 0 && runs[0].shown.Start <= shown.Start && shown.End <= runs[len(runs)-1].shown.End
	for i, r := range runs {
		plain = plain && !r.masked && (i == 0 || t.isSpace(runs[i-1].source.End, r.source.Start))
	}
	return source, plain
}

func (t *Text) isSpace(from, to int) bool {
	return from <= to && strings.TrimSpace(t.source[from:to]) == ""
}

// Written returns a range of the text as the source has it, with its escapes, unless markup stands in it.
func (t *Text) Written(shown Range) string {
	if source, plain := t.Locate(shown); plain && shown.Start < shown.End {
		return t.source[source.Start:source.End]
	}
	return t.Quote(shown)
}

// Quote returns a range of the text, with the source in place of each mask.
func (t *Text) Quote(shown Range) string {
	text := t.text[shown.Start:shown.End]
	if !strings.Contains(text, Mask) {
		return text
	}
	var out strings.Builder
	at := shown.Start
	runs, _ := project(t.runs, shown, run.inText, run.inSource)
	for _, r := range runs {
		if r.masked {
			out.WriteString(t.text[at:r.shown.Start] + cmp.Or(t.source[r.source.Start:r.source.End], "…"))
			at = r.shown.End
		}
	}
	return out.String() + t.text[at:shown.End]
}
