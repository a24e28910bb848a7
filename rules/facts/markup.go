package facts

import (
	"html"
	"strings"

	"sluice.example/sluice/rules/api"
)

// markup reads the HTML or JSX in body[start:end] for anchors, images and
// waivers. It reports whether there is more to it than comments and anchors.
func (w *walker) markup(start, end int) (content bool) {
	text := w.body[:end]
	for at := start; at < end; {
		rest := text[at:]
		next := at + 1
		switch {
		case strings.HasPrefix(rest, "<!--"):
			next = w.comment(text, at, "<!--", "-->")
		case w.state.mdx && strings.HasPrefix(rest, "{/*"):
			next = w.comment(text, at, "{/*", "*/}")
		case w.state.mdx && rest[0] == '{':
			next, content = max(next, w.state.scan(text, at, balancedEnd)), true
		case rest[0] == '<':
			var anchor bool
			next, anchor = w.tag(text, at)
			content = content || !anchor
		case rest[0] > ' ':
			content = true
		}
		at = next
	}
	return content
}

func (w *walker) comment(text string, start int, opener, closer string) (end int) {
	inside, _, closed := strings.Cut(text[start+len(opener):], closer)
	if !closed {
		return len(text)
	}
	end = start + len(opener) + len(inside) + len(closer)
	if inside = strings.TrimSpace(inside); strings.HasPrefix(inside, "sluice-disable") {
		w.addWaivers(inside, start, end)
	}
	return end
}

// addWaivers reads "sluice-disable[-line|-next-line] RULE... [-- reason]".
func (w *walker) addWaivers(comment string, start, end int) {
	comment, _, _ = strings.Cut(comment, " --")
	fields := strings.Fields(strings.ReplaceAll(comment, ",", " "))
	line := 0
	switch fields[0] {
	case "sluice-disable", "sluice-disable-file":
	case "sluice-disable-line":
		line = w.src.line(w.base + start)
	case "sluice-disable-next-line":
		rest := w.body[lineEnd(w.body, end):]
		line = w.src.line(len(w.src.text) - len(strings.TrimLeft(rest, " \t\n")))
	default:
		return
	}
	for _, rule := range fields[1:] {
		w.doc.Waivers = append(w.doc.Waivers, api.Waiver{Rule: rule, Line: line})
	}
}

// tag reads the tag at text[start], and reports whether it is only an anchor or an end tag.
func (w *walker) tag(text string, start int) (end int, anchor bool) {
	if end = w.state.scan(text, start, tagEnd); end < 0 {
		return start + 1, false
	}
	name := text[start+1 : nameEnd(text, start+1)]
	if !w.state.mdx {
		name = strings.ToLower(name)
	}
	var src, alt string
	isImage := false
	walkTag(text, start, func(key, value string) {
		switch strings.ToLower(key) {
		case "id", "name":
			if key == "id" || name == "a" || strings.EqualFold(key, "id") {
				w.doc.Anchors = append(w.doc.Anchors, strings.Clone(html.UnescapeString(value)))
			}
		case "src", ":src":
			src, isImage = html.UnescapeString(value), name == "img"
			if key[0] == ':' { // bound by Vue, so computed
				src = "{" + src + "}"
			}
		case "alt", ":alt":
			alt = html.UnescapeString(value)
		}
	})
	switch {
	case isImage:
		w.addImage(src, alt, start)
	case name == "br":
		w.phrase.lineBreak()
	case (name == "script" || name == "style") && !w.state.mdx:
		if n := strings.Index(text[end:], "</"+name); n >= 0 {
			return end + n, false
		}
		return len(text), false
	}
	return end, name == "a" || name == ""
}
