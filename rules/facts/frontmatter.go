package facts

import (
	"strings"

	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/wording"
)

// frontMatter is where a document's front matter lies: its data in
// [start, end), and the Markdown from body on.
type frontMatter struct {
	format           string
	start, end, body int
	unclosed         bool
}

// parse returns nil if there is no front matter, or if it is not closed.
func (f frontMatter) parse(text string) (any, *dataformat.Mistake) {
	if f.format == "" {
		return nil, nil
	}
	return dataformat.Parse(f.format, text[f.start:f.end])
}

// table returns nil unless the front matter is keys and values.
func (f frontMatter) table(text string) map[string]any {
	value, _ := f.parse(text)
	table, _ := value.(map[string]any)
	return table
}

// readFrontMatter sets meta, and returns the offset where the Markdown starts.
func (b *builder) readFrontMatter() int {
	text := b.src.text
	front := findFrontMatter(text, b.doc.Format == "mdx")
	if front.unclosed {
		b.syntaxError(0, "the front matter is never closed", "End it with a line that holds only "+strings.TrimSpace(text[:3]))
	} else if !b.want.meta && front.format == "yaml" && isPlainYAML(text[front.start:front.end]) {
		return front.body
	}
	value, mistake := front.parse(text)
	switch meta, isTable := value.(map[string]any); {
	case mistake != nil:
		b.syntaxError(front.start+mistake.Offset, "the front matter is "+mistake.Message, mistake.Suggestion)
	case isTable:
		b.doc.Meta = meta
	case value != nil:
		b.syntaxError(front.start, "the front matter is not keys and values", "Write each line as `key: value`, with a space after the colon")
	}
	return front.body
}

// findFrontMatter also finds one after blank lines, if it has keys and values. Anything else there is a thematic break.
func findFrontMatter(text string, mdx bool) frontMatter {
	blank := strings.LastIndexByte(text[:len(text)-len(strings.TrimLeft(text, " \t\n"))], '\n') + 1
	front := frontMatterAtStart(text[blank:], mdx)
	front.start, front.end, front.body = front.start+blank, front.end+blank, front.body+blank
	if blank > 0 && len(front.table(text)) == 0 {
		return frontMatter{}
	}
	return front
}

var fenceFormats = map[string]string{"---": "yaml", "---yaml": "yaml", "---toml": "toml", "---json": "json", "+++": "toml", ";;;": "json"}

func frontMatterAtStart(text string, mdx bool) frontMatter {
	start := wording.LineEnd(text, 0)
	switch opener := strings.TrimRight(text[:start], " \t\n"); {
	case fenceFormats[opener] != "":
		return fencedFrontMatter(text, start, fenceFormats[opener], opener[:3])
	case strings.HasPrefix(opener, "{") && strings.HasPrefix(strings.TrimSpace(text[1:]), `"`):
		// Hugo's form: a bare JSON object. In MDX, {"text"} is an expression.
		end := balancedEnd(text, 0)
		if end > 0 && strings.Contains(text[:end], ":") && strings.TrimSpace(text[end:wording.LineEnd(text, end)]) == "" {
			return frontMatter{format: "json", end: end, body: wording.LineEnd(text, end)}
		}
		if end < 0 && !mdx && opener == "{" {
			return frontMatter{format: "json", end: len(text)}
		}
	}
	return frontMatter{}
}

func fencedFrontMatter(text string, start int, format, closer string) frontMatter {
	// A thematic break can open a document too; keys tell the two apart.
	first, _, _ := strings.Cut(strings.TrimLeft(text[start:], " \n"), "\n")
	key, _, hasValue := strings.Cut(strings.Replace(first, "=", ":", 1), ":")
	keyed := hasValue && key != "" && !strings.ContainsAny(strings.TrimSpace(key), " *[#")
	if !keyed && strings.HasPrefix(text[start:], "\n") && first != closer {
		return frontMatter{}
	}
	for at := start; at < len(text); {
		next := wording.LineEnd(text, at)
		if line := strings.TrimRight(text[at:next], " \t\n"); line == closer || line == "..." && format == "yaml" {
			return frontMatter{format: format, start: start, end: at, body: next}
		}
		at = next
	}
	return frontMatter{unclosed: keyed}
}

// CutFrontMatter divides Markdown that has Unix line ends. Neither part has blank lines around it.
func CutFrontMatter(markdown string) (front, body string) {
	at := findFrontMatter(markdown, false).body
	return strings.TrimSpace(markdown[:at]), strings.Trim(markdown[at:], "\n")
}

// Meta returns the front matter of Markdown or HTML, without reading the rest. It is nil if there is none, or if it does not parse.
func Meta(text string) map[string]any { return findFrontMatter(text, false).table(text) }

// openFrontMatter has the Markdown parser pass over the front matter.
func openFrontMatter(at opening) *dialectBlock {
	if at.start < at.body {
		return &dialectBlock{role: containerRole, end: at.body}
	}
	return nil
}
