package prose

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Builder makes a [Text] from the pieces of each block in turn.
type Builder struct {
	source string
	text   strings.Builder
	runs   []run
	ends   []int // This has the number of runs at the end of each block.
}

// NewBuilder returns a builder whose offsets count in source.
func NewBuilder(source string) *Builder {
	b := &Builder{source: source}
	b.text.Grow(len(source) / 2)
	return b
}

var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`) })

// AddProse adds what the source's [from, to) shows. Each escape in it is a run of its own, so that the rest keeps its exact place.
func (b *Builder) AddProse(shown []byte, from, to int) {
	if len(shown) == to-from || from == to {
		b.text.Write(shown)
		b.runs = append(b.runs, run{shown: Range{b.text.Len() - len(shown), b.text.Len()}, source: Range{from, to}})
		return
	}
	at := from
	for _, m := range escape().FindAllStringIndex(b.source[from:to], -1) {
		start, end := from+m[0], from+m[1]
		b.Add(b.source[at:start], at, start)
		b.Add(html.UnescapeString(strings.TrimPrefix(b.source[start:end], `\`)), start, end)
		at = end
	}
	b.Add(b.source[at:to], at, to)
}

// Add adds a text that came from the source's [from, to).
func (b *Builder) Add(text string, from, to int) {
	if text != "" {
		b.text.WriteString(text)
		b.runs = append(b.runs, run{shown: Range{b.text.Len() - len(text), b.text.Len()}, source: Range{from, to}})
	}
}

// AddMask adds a mask for the source's [from, to).
func (b *Builder) AddMask(from, to int) {
	b.Add(Mask, from, to)
	b.runs[len(b.runs)-1].masked = true
}

// AddSpace adds the space that a line break makes.
func (b *Builder) AddSpace() { b.text.WriteByte(' ') }

// EndBlock ends a block, unless it has nothing.
func (b *Builder) EndBlock() {
	if len(b.runs) > 0 && (len(b.ends) == 0 || b.ends[len(b.ends)-1] < len(b.runs)) {
		b.ends = append(b.ends, len(b.runs))
		b.text.WriteByte('\n')
	}
}

// Text returns the blocks that have ended.
func (b *Builder) Text() *Text {
	t := &Text{text: b.text.String(), source: b.source, runs: b.runs, blocks: make([]block, len(b.ends))}
	start := 0
	for i, end := range b.ends {
		first, last := b.runs[start], b.runs[end-1]
		shown, source := Range{first.shown.Start, last.shown.End}, Range{first.source.Start, last.source.End}
		t.blocks[i], start = block{shown: shown, source: source, runs: b.runs[start:end]}, end
	}
	slices.SortStableFunc(t.blocks, func(a, b block) int { return a.source.Start - b.source.Start })
	reach := 0
	for i := range t.blocks {
		reach = max(reach, t.blocks[i].source.End)
		t.blocks[i].reach = reach
	}
	return t
}
