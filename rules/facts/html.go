package facts

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/text"
)

var (
	// blockElements start a new line in a browser, so each ends the text before it.
	blockElements = strings.Fields(`address article aside blockquote button caption center dd details dialog div dl dt
		fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr label li main nav ol option p pre section summary
		table tbody td tfoot th thead tr ul`)
	// labelElements hold prose that is no paragraph, as a heading or a table's cell does.
	labelElements = strings.Fields("button caption dt h1 h2 h3 h4 h5 h6 label option summary td th")
	// textElements show nothing of their own unless they have attributes.
	textElements = strings.Fields("b br center div em i p section small span strong sub sup u")
	// voidElements have no end tag.
	voidElements = strings.Fields("area base br col embed hr img input link meta source track wbr")
	// fallbackElements hold text that a browser does not show.
	fallbackElements = strings.Fields("audio iframe noscript title video")
)

// htmlState is what a walker knows of the HTML around its place.
type htmlState struct {
	// lines has the rest of the HTML block being read. It is nil outside one.
	lines   []text.Segment
	inLabel bool

	// hider is the name of the open element whose content a reader cannot see, or "". The depth counts the open elements of that name.
	hider string
	depth int
	// With endsWithBlock, the hider needs no end tag.
	endsWithBlock bool
	// hidden gathers the text inside the hider.
	hidden phrase
}

// htmlBlock reads the text between an HTML block's tags as prose.
func (w *walker) htmlBlock(lines []text.Segment) {
	w.startPhrase()
	w.html.lines, w.html.inLabel = lines, false
	w.markup(lines[0].Start, lines[len(lines)-1].Stop)
	w.endHTMLText()
	w.html.lines = nil
	w.endPhrase()
}

// htmlText adds source[start:end], less the markers of any quote or list around the block.
func (w *walker) htmlText(start, end int) {
	for len(w.html.lines) > 1 && w.html.lines[0].Stop <= start {
		w.html.lines = w.html.lines[1:]
	}
	for _, line := range w.html.lines {
		if line.Start >= end {
			break
		}
		from, to := max(start, line.Start), min(end, line.Stop)
		source := w.src.text[from:max(from, to)]
		trimmed := strings.TrimLeft(source, " \t\n")
		if trimmed != source {
			w.target().lineBreak()
		}
		from += len(source) - len(trimmed)
		words := strings.TrimRight(trimmed, " \t\n")
		w.plainText(from, from+len(words))
		if words != trimmed {
			w.target().lineBreak()
		}
	}
}

// endHTMLText records the text that an HTML block has had since its last block element.
func (w *walker) endHTMLText() {
	w.stripMarkup(&w.phrase)
	w.countPhrase()
	switch {
	case len(w.phrase.runs) == 0:
	case w.html.inLabel:
		w.addProse()
	default:
		w.addParagraph(w.phrase.runs[0].from)
	}
	w.phrase.reset()
}

// element notes a tag's effect on the text: it may end a paragraph, and start or end what is hidden.
func (w *walker) element(name string, attributes map[string]string, start int, closing, empty bool) {
	h := &w.html
	if slices.Contains(blockElements, name) {
		if h.lines != nil {
			w.endHTMLText()
			h.inLabel = !closing && slices.Contains(labelElements, name)
		} else {
			w.gaps = append(w.gaps, start)
		}
		w.target().lineBreak()
	}
	switch {
	case empty, slices.Contains(voidElements, name):
	case h.hider == "" && !closing && hides(name, attributes):
		h.hider, h.depth, h.endsWithBlock = name, 1, name == "p" || w.depth > 0 && !slices.Contains(blockElements, name)
	case h.hider == "" || name != h.hider:
	case !closing:
		h.depth++
	case h.depth > 1:
		h.depth--
	default:
		h.hider = ""
	}
}

// hides reports whether a browser leaves an element's content out. A template with attributes is a framework's, which shows it.
func hides(name string, attributes map[string]string) bool {
	if value, ok := attributes["hidden"]; ok && !strings.HasPrefix(value, "{") {
		return true
	}
	for declaration := range strings.SplitSeq(strings.ToLower(attributes["style"]), ";") {
		property, value, _ := strings.Cut(strings.Join(strings.Fields(strings.ReplaceAll(declaration, "!important", "")), ""), ":")
		isZero := strings.HasPrefix(value, "0") && !strings.ContainsAny(value, "123456789")
		if property == "display" && value == "none" || property == "visibility" && value == "hidden" ||
			property == "color" && value == "transparent" ||
			(property == "font-size" || property == "opacity") && isZero {
			return true
		}
	}
	return slices.Contains(fallbackElements, name) || name == "template" && len(attributes) == 0
}

// target returns the phrase that text at the walker's place belongs to.
func (w *walker) target() *phrase {
	if w.html.hider != "" {
		return &w.html.hidden
	}
	return &w.phrase
}

func (w *walker) startPhrase() {
	w.phrase.reset()
	w.gaps = w.gaps[:0]
	w.urlEnd, w.emphasisEnd, w.inAnchor, w.inCode, w.showsContent = 0, 0, false, false, false
}

// endPhrase records a block's hidden text. It does not count as words, but text rules still see it, since some sites
// strip what hides it.
func (w *walker) endPhrase() {
	if len(w.html.hidden.runs) > 0 {
		w.stripMarkup(&w.html.hidden)
		w.addSearchable(&w.html.hidden)
		w.html.hidden.reset()
	}
	if w.html.endsWithBlock {
		w.html.hider, w.html.endsWithBlock = "", false
	}
}
