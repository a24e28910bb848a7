package source

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// An element is a node of a Word document's XML.
type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []*element `xml:",any"`
}

// find returns the first element down a path of names, or nil. The receiver may be nil.
func (e *element) find(path ...string) *element {
	if e == nil || len(path) == 0 {
		return e
	}
	if i := slices.IndexFunc(e.Children, func(c *element) bool { return c.XMLName.Local == path[0] }); i >= 0 {
		return e.Children[i].find(path[1:]...)
	}
	return nil
}

func (e *element) attr(name string) string {
	for _, a := range cmp.Or(e, &element{}).Attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// value returns the val attribute of the element down a path, or "".
func (e *element) value(path ...string) string { return e.find(path...).attr("val") }

// by returns the children of a name, by the value of an attribute. Of two alike, it keeps the first that is not empty.
func (e *element) by(name, attr string) map[string]*element {
	found := map[string]*element{}
	for _, c := range e.Children {
		if earlier := found[c.attr(attr)]; c.XMLName.Local == name && (earlier == nil || earlier.Children == nil) {
			found[c.attr(attr)] = c
		}
	}
	return found
}

// A word is the reading of one document.
type word struct {
	archive *zip.Reader
	// unpacked counts the bytes of the parts that have been read, and err is the first failure.
	unpacked uint64
	err      error

	styles, lists, listFormats, links, footnotes, endnotes map[string]*element
	// counts has the number of each list's last item, at each level.
	counts map[string]*[9]int
	// aside has the footnotes and text boxes that are to follow the paragraph in hand.
	aside []string
}

// readWord returns a document as it is with its tracked changes accepted, and then its page headers and footers. Comments are left out.
func readWord(f file) (string, error) {
	archive, err := zip.NewReader(bytes.NewReader(f.data), int64(len(f.data)))
	if bytes.HasPrefix(f.data, []byte("\xd0\xcf\x11\xe0")) {
		return "", errors.New("it is encrypted, or is an old .doc; open it, and save it as a .docx with no password")
	} else if err != nil {
		return "", errors.New("it is not a Word document, or is cut short; open it, and save it as a .docx")
	}
	w := &word{archive: archive, counts: map[string]*[9]int{}}
	numbering, body := w.part("word/numbering.xml"), w.part("word/document.xml").find("body")
	w.lists, w.listFormats = numbering.by("num", "numId"), numbering.by("abstractNum", "abstractNumId")
	w.styles = w.part("word/styles.xml").by("style", "styleId")
	w.links = w.part("word/_rels/document.xml.rels").by("Relationship", "Id")
	w.footnotes, w.endnotes = w.part("word/footnotes.xml").by("footnote", "id"), w.part("word/endnotes.xml").by("endnote", "id")
	if body == nil {
		return "", cmp.Or(w.err, errors.New("it is an archive, and no Word document; save what is in it as .docx, PDF or text"))
	}
	blocks := w.blocks(body)
	margins, _ := fs.Glob(archive, "word/[hf][eo][ao][dt]er*.xml") // The pattern is valid.
	isIdle := func(block string) bool {
		return slices.Contains(blocks, block) || !strings.ContainsFunc(block, unicode.IsLetter)
	}
	for _, name := range margins {
		blocks = append(blocks, slices.DeleteFunc(w.blocks(w.part(name)), isIdle)...)
	}
	return joinBlocks(blocks), w.err
}

// part returns an empty element for one that is not there. The archive's reader holds each to the size that it declares.
func (w *word) part(name string) *element {
	root := &element{}
	file, err := w.archive.Open(name)
	if err != nil || w.err != nil {
		return root
	}
	defer file.Close()
	info, _ := file.Stat() // It cannot fail in an archive.
	if w.unpacked += uint64(info.Size()); w.unpacked > mostUnpacked {
		w.err = fmt.Errorf("it unpacks to more than the limit of %d MiB; split it", mostUnpacked>>20)
	} else if err := xml.NewDecoder(file).Decode(root); err != nil {
		w.err = fmt.Errorf("it is damaged (%s: %w); open it, and save it again", name, err)
	}
	return root
}

// isUnseen reports deleted and hidden text, and a second form of the same content.
func (e *element) isUnseen() bool {
	return slices.Contains([]string{"del", "moveFrom", "Fallback", "pPr", "rt"}, e.XMLName.Local) || e.find("trPr", "del") != nil ||
		e.has("vanish")
}

// has reports whether a run has a property switched on.
func (e *element) has(name string) bool {
	property := e.find("rPr", name)
	return property != nil && property.value() != "0" && property.value() != "false"
}

// each calls a function for the outermost elements of some names that a reader sees.
func (e *element) each(visit func(*element), names ...string) {
	for _, c := range e.Children {
		switch {
		case c.isUnseen():
		case slices.Contains(names, c.XMLName.Local):
			visit(c)
		default:
			c.each(visit, names...)
		}
	}
}

func (w *word) blocks(parent *element) (blocks []string) {
	outer := w.aside
	var waiting []string // An aside waits for the end of a list, which it would break.
	parent.each(func(e *element) {
		var block string
		if w.aside = nil; e.XMLName.Local == "tbl" {
			block = w.table(e)
		} else if text := strings.TrimSpace(w.text(e)); text != "" {
			block = w.marker(e.find("pPr")) + strings.ReplaceAll(text, "~~~~", "")
		}
		if block != "" && !listItem().MatchString(block) {
			blocks, waiting = append(blocks, waiting...), nil
		}
		if waiting = append(waiting, w.aside...); block != "" {
			blocks = append(blocks, block)
		}
	}, "p", "tbl")
	w.aside = outer
	return append(blocks, waiting...)
}

func (w *word) table(e *element) string {
	const widest = 63 // Word has no more columns.
	var rows [][]string
	e.each(func(row *element) {
		var cells []string
		row.each(func(cell *element) {
			span, _ := strconv.Atoi(cell.value("tcPr", "gridSpan"))
			cells = append(append(cells, strings.Join(w.blocks(cell), " ")), make([]string, min(max(span-1, 0), widest))...)
		}, "tc")
		rows = append(rows, cells)
	}, "tr")
	return table(rows)
}

func (w *word) text(parent *element) string {
	var out strings.Builder
	parent.each(func(e *element) {
		switch name := e.XMLName.Local; name {
		case "t":
			out.WriteString(e.Text)
		case "r":
			text := w.text(e)
			if e.value("rPr", "vertAlign") == "superscript" {
				text = raised(text)
			}
			if words := strings.TrimSpace(text); words != "" && (e.has("strike") || e.has("dstrike")) {
				text = strings.Replace(text, words, "~~"+words+"~~", 1)
			}
			out.WriteString(text)
		case "sup":
			out.WriteString(raised(w.text(e)))
		case "hyperlink":
			text := w.text(e)
			if address := w.links[e.attr("id")].attr("Target"); strings.HasPrefix(address, "http") && address != text {
				text = "[" + text + "](" + address + ")"
			}
			out.WriteString(text)
		case "txbxContent":
			w.aside = append(w.aside, w.blocks(e)...)
		case "footnoteReference", "endnoteReference":
			notes := map[bool]map[string]*element{true: w.footnotes, false: w.endnotes}[name == "footnoteReference"]
			if note := notes[e.attr("id")]; note != nil {
				delete(notes, e.attr("id")) // A note that refers to itself would never end.
				text := strings.Join(w.blocks(note), " ")
				w.aside = append(w.aside, "> "+text)
			}
		default:
			out.WriteString(map[string]string{"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}[name])
		}
	}, "r", "t", "tab", "br", "cr", "noBreakHyphen", "sup", "hyperlink", "txbxContent", "footnoteReference", "endnoteReference")
	return out.String()
}

// marker returns what makes a paragraph of these properties a heading or a list's item. A style gives what the paragraph does not.
func (w *word) marker(properties *element) string {
	const deepestStyle = 10
	id := properties.value("pStyle")
	outline, list := properties.value("outlineLvl"), properties.find("numPr")
	for range deepestStyle {
		style := w.styles[id]
		name := strings.ToLower(cmp.Or(style.value("name"), id))
		number, isHeading := strings.CutPrefix(name, "heading")
		if level, err := strconv.Atoi(strings.TrimSpace(number)); err == nil && isHeading {
			outline = cmp.Or(outline, strconv.Itoa(level-1))
		} else if name == "title" {
			outline = cmp.Or(outline, "0")
		}
		outline, list = cmp.Or(outline, style.value("pPr", "outlineLvl")), cmp.Or(list, style.find("pPr", "numPr"))
		id = style.value("basedOn")
	}
	if level, err := strconv.Atoi(outline); err == nil && level >= 0 && level < 9 {
		return strings.Repeat("#", min(level+1, 6)) + " "
	}
	return w.itemMarker(list)
}

func (w *word) itemMarker(list *element) string {
	id, level := list.value("numId"), cmp.Or(list.value("ilvl"), "0")
	formats := w.listFormats[w.lists[id].value("abstractNumId")]
	depth, _ := strconv.Atoi(level)
	if formats == nil || depth < 0 || depth > 8 {
		return ""
	}
	own, indent := w.lists[id].by("lvlOverride", "ilvl")[level], strings.Repeat("    ", depth)
	format := cmp.Or(own.find("lvl"), formats.by("lvl", "ilvl")[level])
	switch {
	case strings.TrimSpace(format.value("lvlText")) == "":
		return ""
	case format.value("numFmt") == "bullet":
		return indent + "- "
	}
	counts := cmp.Or(w.counts[id], new([9]int))
	start, _ := strconv.Atoi(cmp.Or(own.value("startOverride"), format.value("start"), "1"))
	w.counts[id], counts[depth] = counts, max(counts[depth]+1, start)
	clear(counts[depth+1:])
	return fmt.Sprint(indent, counts[depth], ". ")
}

// mostUnpacked is how many bytes a part of a packed file may have.
const mostUnpacked = 64 << 20
