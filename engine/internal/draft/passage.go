package draft

import (
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
)

// A passage is blocks of a source that belong together: a paragraph with its
// code, a list item, a run of numbered steps. It is used whole and once, or not at all.
type passage struct {
	path    string        // empty for text that has no source
	under   []api.Heading // the headings above it, outermost first
	blocks  []*block
	text    string
	words   int
	terms   map[string]bool
	order   int
	opening bool // it comes before the source's first subheading

	match   *section // the section nearest in wording, if any
	score   float64  // how well it fits there
	certain bool     // a link or a heading puts it there
	used    bool
	home    *section // nil until it is placed
	asked   int      // how often the model has been asked to place it
}

// A block is a paragraph, or what is carried over as it stands: code, a table, a label.
type block struct {
	// marker opens its first line, and indent each other.
	marker, indent string
	item           bool
	pieces         []*piece
	carried        string
	from, to       int // its lines in the source
}

// A manner is how closely a piece follows its source.
type manner int

const (
	closely manner = iota
	loosely
	// translated is loosely, with only figures and code to compare.
	translated
	// unsourced text is its own source. A person may have written it if it was loaded.
	unsourced
	loaded
)

// A piece is one call's worth of prose.
type piece struct {
	manner       manner
	source, text string
	passage      *passage
	twins        string // what other references say in the same words, once the gate has called that a copy too
	tries        int    // to get a text
	recasts      int    // to get one that is less of a copy
	mends        int    // to get one without its problems
	refusal      string // why the last reply could not stay
	problems     []api.Finding
	shorten      int // the words to bring it down to
}

// copied counts the words of a text for the piece that are lifted from the references.
func (p *piece) copied(text string) int { return wording.Copied(text, p.source+p.twins, copiedRun) }

func (b *block) prose() string {
	var out strings.Builder
	for _, p := range b.pieces {
		if last := out.String(); last != "" && p.text != "" && strings.TrimRight(last, "。！？；：") == last {
			out.WriteByte(' ')
		}
		out.WriteString(p.text)
	}
	return out.String()
}

func (b *block) markdown() string {
	lines := strings.Split(b.carried+b.prose(), "\n")
	if len(lines) == 1 && lines[0] == "" {
		return ""
	}
	for i := range lines {
		if i == 0 {
			lines[i] = b.marker + lines[i]
		} else if lines[i] != "" || strings.Contains(b.indent, ">") {
			lines[i] = b.indent + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

func (b *block) source() string {
	texts := []string{b.carried}
	for _, p := range b.pieces {
		texts = append(texts, p.source)
	}
	return strings.TrimSpace(strings.Join(texts, " "))
}

func (p *passage) add(blocks ...*block) {
	for _, b := range blocks {
		p.blocks, p.text = append(p.blocks, b), strings.TrimSpace(p.text+"\n"+b.source())
		for _, piece := range b.pieces {
			piece.passage, p.words = p, p.words+api.CountWords(piece.source)
		}
		if !isFence(b.carried) {
			p.words += api.CountWords(b.carried)
		}
	}
}

func isFence(text string) bool {
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~") || strings.HasPrefix(text, "    ")
}

// topic is the heading that a passage stands under, unless that is its source's title.
func (p *passage) topic() string {
	if len(p.under) == 0 || p.opening {
		return ""
	}
	return p.under[len(p.under)-1].Text
}

// settle puts a passage in a section, in source order.
func (p *passage) settle(s *section) {
	if p.home != nil {
		p.home.passages = slices.DeleteFunc(p.home.passages, func(other *passage) bool { return other == p })
	}
	if p.home, p.used = s, s != nil; s == nil {
		return
	}
	at := slices.IndexFunc(s.passages, func(other *passage) bool { return other.path != "" && other.order > p.order })
	if at < 0 || p.path == "" {
		at = len(s.passages)
	}
	s.passages = slices.Insert(s.passages, at, p)
}

// restates reports whether a passage says this share of what another does, and nothing exact beside.
func (p *passage) restates(other *passage, share float64) bool {
	return wording.Shared(p.terms, other.terms) >= share && wording.Invention(p.text, other.text) == ""
}

func wordsOf(passages []*passage) (words int) {
	for _, p := range passages {
		words += p.words
	}
	return words
}
