package facts

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/text"
)

var (
	// blockElements start a new line in a browser, so each ends the text before it.
	blockElements = strings.Fields(`address article aside blockquote button caption center dd details dialog div dl dt fieldset figcaption figure footer form
		h1 h2 h3 h4 h5 h6 header hr label li main nav ol option p pre section summary table tbody td tfoot th thead tr ul`)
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
	// lines are those that are left of the HTML block being read. They are nil outside one.
	lines   []text.Segment
	inLabel bool

	// hider is the name of the open element whose content a reader cannot see, or "". Depth counts the open elements of that name.
	hider string
	depth int
	// brief says that the hider ends with the block that opened it.
	brief bool
	// unseen gathers the hidden text.
	unseen phrase
}

// htmlBlock reads the text between an HTML block's tags as prose.
func (w *walker) htmlBlock(lines []text.Segment) {
	w.startPhrase()
	w.html.lines, w.html.inLabel = lines, false
	w.markupBlock(lines[0].Start, lines[len(lines)-1].Stop)
	w.endHTMLText()
	w.html.lines = nil
	w.endPhrase()
}

// htmlText adds body[start:end], less the markers of any quote or list around the block.
func (w *walker) htmlText(start, end int) {
	for len(w.html.lines) > 1 && w.html.lines[0].Stop <= start {
		w.html.lines = w.html.lines[1:]
	}
	for _, line := range w.html.lines {
		if line.Start >= end {
			break
		}
		from, to := max(start, line.Start), min(end, line.Stop)
		source := w.body[from:max(from, to)]
		trimmed := strings.TrimLeft(source, " \t\n")
		if trimmed != source {
			w.reading().lineBreak()
		}
		from += len(source) - len(trimmed)
		words := strings.TrimRight(trimmed, " \t\n")
		w.plainText(from, from+len(words))
		if words != trimmed {
			w.reading().lineBreak()
		}
	}
}

// endHTMLText records the text that an HTML block has had since its last block element.
func (w *walker) endHTMLText() {
	w.drawn = false
	w.sift(&w.phrase)
	if w.drawn || isVisible(w.phrase.shown) {
		w.outline.blocks++
	}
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
			w.gaps = append(w.gaps, w.base+start)
		}
		w.reading().lineBreak()
	}
	switch {
	case empty, slices.Contains(voidElements, name):
	case h.hider == "" && !closing && hides(name, attributes):
		h.hider, h.depth, h.brief = name, 1, name == "p" || w.depth > 0 && !slices.Contains(blockElements, name)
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
		if property == "display" && value == "none" || property == "visibility" && value == "hidden" || (property == "font-size" || property == "opacity") && isZero {
			return true
		}
	}
	return slices.Contains(fallbackElements, name) || name == "template" && attributes == nil
}

// reading returns the phrase that text at the walker's place belongs to.
func (w *walker) reading() *phrase {
	if w.html.hider != "" {
		return &w.html.unseen
	}
	return &w.phrase
}

func (w *walker) startPhrase() {
	w.phrase.reset()
	w.gaps = w.gaps[:0]
	w.urlEnds, w.emphasisEnd, w.inAnchor, w.inCode, w.drawn = 0, 0, false, false, false
}

// endPhrase records a block's hidden text. It is no words, but rules against a word still see it, since some sites strip what hides it.
func (w *walker) endPhrase() {
	if len(w.html.unseen.runs) > 0 {
		w.sift(&w.html.unseen)
		w.addSearchable(&w.html.unseen)
		w.html.unseen.reset()
	}
	if w.html.brief {
		w.html.hider, w.html.brief = "", false
	}
}
