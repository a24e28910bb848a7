package facts

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/prose"
	"sluice.example/sluice/rules/wording"
)

// A phrase is the text of one block as a reader sees it, with the place in
// the source of each piece.
type phrase struct {
	shown   []byte
	runs    []run
	wrapped bool // A line ended after the last run.
	// reached is where [phrase.place] last stopped, so that a long run is not walked again for each sentence.
	reached position
}

// A position is an offset into what is shown, with its offset in the source.
type position struct{ shown, source int }

type runKind int

const (
	proseRun   runKind = iota
	literalRun         // Code, math or a URL is shown, but is not prose.
	nameRun            // A path, a label or a variable is not prose either, but may hold a placeholder.
)

// A run is shown[start:end], which came from the source's [from, to).
type run struct {
	kind                 runKind
	start, end, from, to int
}

func (p *phrase) reset() {
	*p = phrase{shown: p.shown[:0], runs: p.runs[:0]}
}

func (p *phrase) add(kind runKind, text string, from, to int) {
	if text == "" {
		return
	}
	if p.wrapped {
		// Chinese and Japanese lines join without a space.
		before, _ := utf8.DecodeLastRune(p.shown)
		after, _ := utf8.DecodeRuneInString(text)
		if before != ' ' && (!fullWidth(before) || !fullWidth(after)) {
			p.shown = append(p.shown, ' ')
		}
		p.wrapped = false
	}
	start := len(p.shown)
	p.shown = append(p.shown, text...)
	if n := len(p.runs) - 1; n >= 0 && p.runs[n].kind == kind && p.runs[n].to == from && p.runs[n].end == start {
		p.runs[n].end, p.runs[n].to = len(p.shown), to
		return
	}
	p.runs = append(p.runs, run{kind, start, len(p.shown), from, to})
}

func (p *phrase) lineBreak() { p.wrapped = len(p.shown) > 0 }

// truncate drops all that is shown from start on.
func (p *phrase) truncate(start int) {
	p.shown, p.reached = p.shown[:start], position{}
	for n := len(p.runs) - 1; n >= 0 && p.runs[n].end > start; n-- {
		r := &p.runs[n]
		if r.start >= start {
			p.runs = p.runs[:n]
			continue
		}
		r.to, r.end = max(r.from, r.to-(r.end-start)), start
	}
}

func (p *phrase) String() string { return string(bytes.TrimSpace(p.shown)) }

// prose is the text of the prose runs alone.
func (p *phrase) prose() string {
	var out strings.Builder
	out.Grow(len(p.shown))
	at := 0
	keep := func(end int) {
		piece := bytes.TrimSpace(p.shown[at:end])
		if len(piece) > 0 && out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.Write(piece)
	}
	for _, r := range p.runs {
		if r.kind != proseRun {
			keep(r.start)
			at = r.end
		}
	}
	keep(len(p.shown))
	return out.String()
}

// masked is the text with a backquote for each byte of the runs of some kinds, so that a pattern skips them and offsets still hold.
func (p *phrase) masked(kinds ...runKind) string {
	out := bytes.Clone(p.shown)
	for _, r := range p.runs {
		if slices.Contains(kinds, r.kind) {
			for i := r.start; i < r.end; i++ {
				out[i] = '`'
			}
		}
	}
	return string(out)
}

// addTo makes the phrase one block of a searchable text. It puts a mask at each gap, so that no pattern matches across one.
func (p *phrase) addTo(b *prose.Builder, gaps []int) {
	for i, r := range p.runs {
		if n, _ := slices.BinarySearch(gaps, r.from); i > 0 && n > 0 && gaps[n-1] >= p.runs[i-1].to {
			b.AddSpace()
			b.AddMask(gaps[n-1], gaps[n-1])
		}
		if i > 0 && p.runs[i-1].end < r.start {
			b.AddSpace()
		}
		if r.kind == proseRun {
			b.AddProse(p.shown[r.start:r.end], r.from, r.to)
		} else {
			b.AddMask(r.from, r.to)
		}
	}
	b.EndBlock()
}

func (p *phrase) runAt(at int) run {
	return p.runs[max(0, sort.Search(len(p.runs), func(i int) bool { return p.runs[i].start > at })-1)]
}

// offset returns the place in the source of shown[at].
func (p *phrase) offset(at int, source string) int {
	r := p.runAt(at)
	return p.place(r, at, r.from, source)
}

// endOffset returns the place in the source just after shown[:end].
func (p *phrase) endOffset(end int, source string) int {
	r := p.runAt(end - 1)
	return p.place(r, end, r.to, source)
}

var entityAhead = wording.Pattern(`^&#?\w{1,31};`)

// place returns the place in the source of shown[at], past the escapes and entities of its run.
// It returns edge if the run is not prose and is shown otherwise than it is written.
func (p *phrase) place(r run, at, edge int, source string) int {
	switch {
	case at >= r.end:
		return r.to
	case r.to-r.from == r.end-r.start:
		return r.from + max(0, at-r.start)
	case r.kind != proseRun:
		return edge
	}
	if p.reached.shown <= r.start || p.reached.shown > at {
		p.reached = position{r.start, r.from}
	}
	shown, from := p.reached.shown, p.reached.source
	for shown < at && from < r.to {
		rest := source[from:r.to]
		entity := ""
		if rest[0] == '&' {
			entity = entityAhead().FindString(rest)
		}
		switch decoded := unescape(entity); {
		case decoded != entity:
			from, shown = from+len(entity), shown+len(decoded)
		case rest[0] == '\\' && len(rest) > 1 && rest[1] == p.shown[shown]:
			from, shown = from+2, shown+1
		default:
			from, shown = from+1, shown+1
		}
	}
	p.reached = position{min(shown, r.end), from}
	return from
}

// isVisible reports whether a reader would see anything of a text.
func isVisible(text []byte) bool {
	return bytes.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.IsControl(r) && !api.Invisible(r) })
}

func fullWidth(r rune) bool {
	return api.Unspaced(r) || 0x3000 <= r && r <= 0x303F || 0xFF00 <= r && r <= 0xFF60
}
