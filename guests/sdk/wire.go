package sdk

import (
	"encoding/json"
	"strconv"
	"strings"
)

type request struct {
	abi      int
	op, name string
	Pass
}

func readRequest(text string) (q request, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errBadRequest
		}
	}()
	r := &reader{text}
	document := func(d **Document) { *d = r.document() }
	vars := func() {
		q.Vars = map[string]string{}
		r.object(func(key string) { q.Vars[key] = r.text() })
	}
	r.record("abi", &q.abi, "op", &q.op, "name", &q.name, "args", &q.Args, "vars", vars, "shared", &q.Shared, "today", &q.Today,
		"documents", list(r, &q.Documents, document), "context", list(r, &q.Context, document))
	r.expect(r.peek() == 0)
	return q, nil
}

func list[E any](r *reader, into *[]E, read func(*E)) func() {
	return func() {
		*into = []E{}
		r.each("[", "]", func() {
			*into = append(*into, *new(E))
			read(&(*into)[len(*into)-1])
		})
	}
}

// span reads the commonest kind of element, with as few calls as it can.
func (r *reader) span(s *Span) {
	r.expect(r.accept("{"))
	for first := true; !r.accept("}"); first = false {
		r.expect(first || r.accept(","))
		key := r.text()
		switch r.expect(r.accept(":")); key {
		case "text":
			s.Text = r.text()
		case "line":
			s.Line = r.whole()
		case "column":
			s.Column = r.whole()
		case "depth":
			s.Depth = r.whole()
		case "marker":
			s.Marker = r.text()
		case "quoted":
			s.Quoted, _ = r.value().(bool)
		default:
			r.value()
		}
	}
}

func (r *reader) document() *Document {
	d := &Document{}
	text := func(s *string) { *s = r.text() }
	spans := func(into *[]Span) func() {
		return list(r, into, r.span)
	}
	r.record(
		"path", &d.Path, "format", &d.Format, "sha256", &d.SHA256, "raw", &d.Raw, "text", &d.Text, "words", &d.Words, "meta", &d.Meta, "data", &d.Data,
		"paragraphs", spans(&d.Paragraphs), "sentences", spans(&d.Sentences), "list_items", spans(&d.ListItems), "lines", spans(&d.Lines),
		"placeholders", spans(&d.Placeholders), "code_spans", spans(&d.CodeSpans), "prose", spans(&d.Prose), "anchors", list(r, &d.Anchors, text),
		"headings", list(r, &d.Headings, func(h *Heading) {
			r.record("level", &h.Level, "text", &h.Text, "slug", &h.Slug, "line", &h.Line, "jump", &h.Jump, "duplicate", &h.Duplicate)
		}),
		"sections", list(r, &d.Sections, func(s *Section) {
			r.record("title", &s.Title, "level", &s.Level, "line", &s.Line, "end_line", &s.EndLine, "words", &s.Words, "text", &s.Text, "empty", &s.Empty)
		}),
		"links", list(r, &d.Links, func(l *Link) {
			r.record("url", &l.URL, "text", &l.Text, "line", &l.Line, "column", &l.Column, "external", &l.External, "broken", &l.Broken, "unknown", &l.Unknown, "kind", &l.Kind)
		}),
		"images", list(r, &d.Images, func(i *Image) {
			r.record("url", &i.URL, "alt", &i.Alt, "line", &i.Line, "column", &i.Column, "external", &i.External, "broken", &i.Broken, "unknown", &i.Unknown, "decorative", &i.Decorative)
		}),
		"code_blocks", list(r, &d.CodeBlocks, func(c *CodeBlock) {
			r.record("lang", &c.Lang, "text", &c.Text, "line", &c.Line, "fenced", &c.Fenced, "unclosed", &c.Unclosed)
		}),
		"tables", list(r, &d.Tables, func(t *Table) {
			r.record("header", list(r, &t.Header, text), "rows", list(r, &t.Rows, func(row *[]string) { list(r, row, text)() }), "line", &t.Line)
		}),
		"tasks", list(r, &d.Tasks, func(t *Task) { r.record("text", &t.Text, "done", &t.Done, "line", &t.Line) }),
		"cells", list(r, &d.Cells, func(c *Cell) { r.record("text", &c.Text, "header", &c.Header, "line", &c.Line, "column", &c.Column) }),
		"emphasis", list(r, &d.Emphasis, func(e *Emphasis) {
			r.record("text", &e.Text, "marker", &e.Marker, "strong", &e.Strong, "line", &e.Line, "column", &e.Column)
		}),
		"html", list(r, &d.HTML, func(t *Tag) { r.record("name", &t.Name, "text", &t.Text, "line", &t.Line, "column", &t.Column) }),
		"undefined_references", spans(&d.UndefinedReferences),
	)
	return d
}

func checkReply(findings []Finding, pass *Pass) (string, error) {
	reply := `{"findings":` + findingList(findings) + `,"evidence":` + findingList(pass.Evidence)
	if len(pass.Sharing) == 0 {
		return reply + "}", nil
	}
	shared, err := json.Marshal(pass.Sharing)
	return reply + `,"shared":` + string(shared) + "}", err
}

func findingList(findings []Finding) string {
	items := make([]string, len(findings))
	for i, f := range findings {
		replacement := "null"
		if f.Replacement != nil {
			replacement = quote(*f.Replacement)
		}
		items[i] = `{"path":` + quote(f.Path) + `,"line":` + strconv.Itoa(f.Line) + `,"column":` + strconv.Itoa(f.Column) +
			`,"end_line":` + strconv.Itoa(f.EndLine) + `,"end_column":` + strconv.Itoa(f.EndColumn) +
			`,"message":` + quote(f.Message) + `,"actual":` + quote(f.Actual) + `,"expected":` + quote(f.Expected) +
			`,"suggestion":` + quote(f.Suggestion) + `,"kind":` + quote(f.Kind) + `,"replacement":` + replacement +
			`,"unsafe":` + strconv.FormatBool(f.Unsafe) + `,"shortfall":` + strconv.Itoa(f.Shortfall) + `,"excess":` + strconv.Itoa(f.Excess) +
			`,"unit":` + quote(f.Unit) + `,"wanted":` + quote(f.Wanted) + `,"where":` + quote(string(f.Where)) + "}"
	}
	return "[" + strings.Join(items, ",") + "]"
}
