package facts

import (
	"html"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
)

// markup reads the HTML or JSX in source[start:end] for anchors, images and
// waivers, and in an HTML block for its text. It reports whether its tags show anything of their own.
func (w *walker) markup(start, end int) (content bool) {
	text := w.state.text[:end]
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
		case strings.HasPrefix(rest, "<!"), strings.HasPrefix(rest, "<?"):
			_, after, _ := strings.Cut(rest, ">")
			next = end - len(after)
		case rest[0] == '<':
			var shows bool
			next, shows = w.tag(text, at)
			content = content || shows
		case w.html.lines != nil:
			before, _, _ := strings.Cut(rest, "<")
			next = at + len(before)
			w.htmlText(at, next)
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
	inside = strings.TrimSpace(inside)
	if strings.HasPrefix(inside, "sluice-") {
		w.addWaivers(inside, start, end)
	} else if strings.HasPrefix(inside, "vale ") {
		w.addValeWaiver(inside, start)
	} else if id, ok := strings.CutPrefix(inside, "#"); ok && w.inHeading { // Docusaurus takes it for the heading's id.
		w.addAnchor(id)
	}
	return end
}

// tag reads the tag at text[start], and reports whether it may show something beside the text inside it.
func (w *walker) tag(text string, start int) (end int, shows bool) {
	end = w.state.scan(text, start, tagEnd)
	if end < 0 {
		w.htmlText(start, start+1)
		return start + 1, false
	}
	closing, empty := text[start+1] == '/', strings.HasSuffix(text[:end], "/>")
	name := strings.TrimPrefix(text[start+1:], "/")
	name = name[:nameEnd(name, 0)]
	if !w.state.mdx {
		name = strings.ToLower(name)
	}
	attributes := attributesOf(text, start)
	if len(w.state.tagsIn(start, end)) > 0 {
		for key, value := range attributes {
			if at := strings.Index(text[start:end], value); at >= 0 {
				attributes[key] = w.src.text[start+at : start+at+len(value)]
			}
		}
	}
	if w.want.html && !closing {
		span := w.src.span(w.src.text[start:end], start, end)
		w.doc.HTML = append(w.doc.HTML, api.Tag{Name: name, Text: span.Text, Line: span.Line, Column: span.Column, End: span.End})
	}
	w.addAnchor(attributes["id"])
	wasHidden := w.html.hider != ""
	w.element(name, attributes, start, closing, empty)
	switch name {
	case "a":
		w.anchorTag(attributes, start, end)
	case "img":
		w.imageTag(attributes, start, end)
	case "br":
		w.target().lineBreak()
	case "code", "kbd", "samp", "pre", "textarea":
		w.inCode = !closing && !empty
	case "script", "style":
		if n := strings.Index(text[end:], "</"+name); n >= 0 && !closing {
			return end + n, name == "script"
		} else if !closing && !w.state.mdx {
			return len(text), name == "script"
		}
	}
	hidden := wasHidden || w.html.hider != "" && !slices.Contains(fallbackElements, name)
	return end, !hidden && !closing && name != "a" && (attributes != nil || !slices.Contains(textElements, name))
}

// attributesOf returns the attributes that Sluice reads, or nil for a tag with none at all. It puts braces around a
// value that Vue computes, as JSX has them.
func attributesOf(text string, start int) (attributes map[string]string) {
	walkTag(text, start, func(key, value string) {
		key, bound := strings.CutPrefix(strings.ToLower(key), ":")
		if attributes == nil {
			attributes = map[string]string{}
		}
		switch {
		case !slices.Contains([]string{"id", "name", "href", "src", "alt", "hidden", "style", "aria-hidden", "role"}, key):
		case bound:
			attributes[key] = "{" + value + "}"
		default:
			attributes[key] = strings.TrimSpace(html.UnescapeString(value))
		}
	})
	return attributes
}

// imageTag reads the <img> at source[start:end].
func (w *walker) imageTag(attributes map[string]string, start, end int) {
	if src, ok := attributes["src"]; ok {
		alt, hasAlt := attributes["alt"]
		role := attributes["role"]
		isHidden := strings.Trim(attributes["aria-hidden"], "{}") == "true" || role == "presentation" || role == "none"
		w.addImage(api.Image{URL: src, Alt: alt, Decorative: hasAlt && alt == "" || isHidden}, start, end)
	}
}

// anchorTag reads the <a> or </a> at source[start:end].
func (w *walker) anchorTag(attributes map[string]string, start, end int) {
	const longestText = 1000
	w.addAnchor(attributes["name"])
	href, isLink := attributes["href"]
	w.inAnchor = isLink
	if !isLink || !w.want.links || strings.HasPrefix(href, "{") && len(w.state.tagsIn(start, end)) == 0 {
		return
	}
	inside, _, closed := strings.Cut(w.src.text[end:min(end+longestText, len(w.src.text))], "</a")
	var words []string
	for piece := range strings.SplitSeq(">"+inside, "<") {
		if _, text, _ := strings.Cut(piece, ">"); closed {
			words = append(words, strings.Fields(html.UnescapeString(text))...)
		}
	}
	target := -1
	for _, quote := range []string{`"`, `'`} {
		if at := strings.Index(w.src.text[start:end], "href="+quote); at >= 0 {
			target = start + at + len("href=") + 1
		}
	}
	w.addLink("html", href, strings.Join(words, " "), start, end, target)
}
