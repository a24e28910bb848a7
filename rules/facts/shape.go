package facts

import (
	"fmt"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

var hardBreak = wording.Pattern(`(?:\S {2,}|\\)\n[ \t>]*[^\s>]`)

// ShapeFacts lists the facts that [Shape] reads.
func ShapeFacts() []string {
	return strings.Fields("prose paragraphs list_items tasks tables code_blocks code_spans links images emphasis html undefined_references")
}

// Shape returns a text that stands for all of a document but the words of its prose: its blocks, marks, code and
// addresses. An edit that changes only words leaves it the same.
func Shape(doc *api.Document) string {
	var out strings.Builder
	frontMatter, _ := CutFrontMatter(UnixLines(doc.Raw))
	fmt.Fprintln(&out, frontMatter, len(hardBreak().FindAllStringIndex(UnixLines(doc.Raw), -1)), len(doc.UndefinedReferences))
	shapes(&out, doc.Headings, func(h api.Heading) any { return h.Level })
	shapes(&out, doc.Paragraphs, func(p api.Span) any { return fmt.Sprint(p.Depth, p.Quoted) })
	shapes(&out, doc.ListItems, func(item api.Span) any { return fmt.Sprint(item.Depth, len(item.Marker) > 1) })
	shapes(&out, doc.Tasks, func(t api.Task) any { return t.Done })
	shapes(&out, doc.Tables, func(t api.Table) any { return fmt.Sprint(len(t.Header), len(t.Rows)) })
	shapes(&out, doc.CodeBlocks, func(c api.CodeBlock) any { return c.Lang + "\n" + c.Text })
	shapes(&out, doc.CodeSpans, func(c api.Span) any { return c.Text })
	shapes(&out, doc.Markup, func(m api.Span) any { return m.Text })
	shapes(&out, doc.Links, func(l api.Link) any { return l.URL })
	shapes(&out, doc.Images, func(i api.Image) any { return i.URL })
	shapes(&out, doc.Emphasis, func(e api.Emphasis) any { return e.Marker })
	shapes(&out, doc.HTML, func(t api.Tag) any { return t.Text })
	if len(doc.Tables) > 0 { // A row drops the cells that are past its header's.
		fmt.Fprint(&out, strings.Count(doc.Raw, "|")-strings.Count(doc.Raw, `\|`))
	}
	return out.String()
}

func shapes[T any](out *strings.Builder, elements []T, shape func(T) any) {
	for _, element := range elements {
		fmt.Fprint(out, shape(element), "\x00")
	}
	out.WriteByte('\n')
}
