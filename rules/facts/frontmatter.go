package facts

import (
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
)

// frontMatter is where a document's front matter lies: its data in
// [start, end), and the Markdown from body on.
type frontMatter struct {
	format           string
	start, end, body int
	unclosed         bool
}

// readFrontMatter sets meta, and returns the offset where the Markdown starts.
func (b *builder) readFrontMatter() int {
	front := findFrontMatter(b.src.text, b.doc.Format == "mdx")
	if front.format == "" {
		return 0
	}
	if front.unclosed {
		b.doc.Syntax = &api.Finding{
			Line: 1, Column: 1, Message: "the front matter is never closed",
			Suggestion: "End it with a line that holds only " + strings.TrimSpace(b.src.text[:3]),
		}
		return 0
	}
	if !b.want.meta && front.format == "yaml" && isPlainYAML(b.src.text[front.start:front.end]) {
		return front.body
	}
	value, problem := parseData(front.format, b.src, front.start, front.end)
	meta, isMap := value.(map[string]any)
	switch {
	case problem != nil:
		problem.Message = "the front matter is " + problem.Message
		b.doc.Syntax = problem
	case isMap:
		b.doc.Meta = meta
	case value != nil:
		b.doc.Syntax = &api.Finding{
			Line: b.src.line(front.start), Column: 1, Message: "the front matter is not keys and values",
			Suggestion: "Write each line as `key: value`, with a space after the colon",
		}
	}
	return front.body
}

// findFrontMatter also finds one after blank lines, if it has keys and values. Anything else there is a thematic break.
func findFrontMatter(text string, mdx bool) frontMatter {
	blank := strings.LastIndexByte(text[:len(text)-len(strings.TrimLeft(text, " \t\n"))], '\n') + 1
	front := frontMatterAtStart(text[blank:], mdx)
	if blank == 0 {
		return front
	}
	front.start, front.end, front.body = front.start+blank, front.end+blank, front.body+blank
	if front.format == "" || front.unclosed {
		return frontMatter{}
	} else if value, _ := dataformat.Parse(front.format, text[front.start:front.end]); !isTable(value) {
		return frontMatter{}
	}
	return front
}

func isTable(value any) bool {
	table, _ := value.(map[string]any)
	return len(table) > 0
}

func frontMatterAtStart(text string, mdx bool) frontMatter {
	start := lineEnd(text, 0)
	switch opener := strings.TrimRight(text[:start], " \t\n"); {
	case opener == "---", opener == "---yaml":
		return fencedFrontMatter(text, start, "yaml", "---")
	case opener == "+++":
		return fencedFrontMatter(text, start, "toml", "+++")
	case opener == "---toml", opener == "---json":
		return fencedFrontMatter(text, start, opener[3:], "---")
	case opener == ";;;":
		return fencedFrontMatter(text, start, "json", ";;;")
	case strings.HasPrefix(opener, "{") && strings.HasPrefix(strings.TrimSpace(text[1:]), `"`):
		// Hugo's form: a bare JSON object. In MDX, {"text"} is an expression.
		end := balancedEnd(text, 0)
		if end > 0 && strings.Contains(text[:end], ":") && strings.TrimSpace(text[end:lineEnd(text, end)]) == "" {
			return frontMatter{format: "json", end: end, body: lineEnd(text, end)}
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
		next := lineEnd(text, at)
		if line := strings.TrimRight(text[at:next], " \t\n"); line == closer || line == "..." && format == "yaml" {
			return frontMatter{format: format, start: start, end: at, body: next}
		}
		at = next
	}
	if keyed {
		return frontMatter{format: format, unclosed: true}
	}
	return frontMatter{}
}

// CutFrontMatter divides Markdown that has Unix line ends. Neither part has blank lines around it.
func CutFrontMatter(markdown string) (front, body string) {
	at := findFrontMatter(markdown, false).body
	return strings.TrimSpace(markdown[:at]), strings.Trim(markdown[at:], "\n")
}

// Meta returns the front matter of Markdown or HTML, without reading the rest. It is nil if there is none, or if it does not parse.
func Meta(text string) map[string]any {
	front := findFrontMatter(text, false)
	if front.format == "" || front.unclosed {
		return nil
	}
	value, _ := dataformat.Parse(front.format, text[front.start:front.end])
	meta, _ := value.(map[string]any)
	return meta
}
