package facts

import (
	"html"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
)

// markup reads the HTML or JSX in source[start:end] for anchors, images and waivers, and in an HTML block for its text.
func (w *walker) markup(start, end int) {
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
			next, w.showsContent = max(next, w.state.ration(at, balancedEnd(text, at))), true
		case strings.HasPrefix(rest, "<!"), strings.HasPrefix(rest, "<?"):
			_, after, _ := strings.Cut(rest, ">")
			next = end - len(after)
		case rest[0] == '<':
			next = w.tag(text, at)
		case w.html.lines != nil:
			before, _, _ := strings.Cut(rest, "<")
			next = at + len(before)
			w.htmlText(at, next)
		}
		at = next
	}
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

// tag reads the tag at text[start], and returns where the markup goes on.
func (w *walker) tag(text string, start int) (end int) {
	attributes, end := w.attributes(text, start)
	if end < 0 {
		w.htmlText(start, start+1)
		return start + 1
	}
	closing, empty := text[start+1] == '/', strings.HasSuffix(text[:end], "/>")
	name := strings.TrimPrefix(text[start+1:], "/")
	name = name[:nameEnd(name, 0)]
	if !w.state.mdx {
		name = strings.ToLower(name)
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
		if body, _, closed := strings.Cut(text[end:], "</"+name); !closing && (closed || !w.state.mdx) {
			w.showsContent = w.showsContent || name == "script"
			return end + len(body)
		}
	}
	hidden := wasHidden || w.html.hider != "" && !slices.Contains(fallbackElements, name)
	w.showsContent = w.showsContent || !hidden && !closing && showsItself(name, attributes)
	return end
}

// showsItself reports whether an element may show something beside the text inside it.
func showsItself(name string, attributes map[string]string) bool {
	return name != "a" && (len(attributes) > 0 || !slices.Contains(textElements, name))
}

// attributes scans the tag at text[start], whose end is -1 if it is none. The values come from the source, so they keep
// their template tags. One that Vue computes gets braces around it, as JSX has them.
func (w *walker) attributes(text string, start int) (values map[string]string, end int) {
	values = map[string]string{}
	end = tagEnd(text, start, func(key string, from, to int) {
		if key, bound := strings.CutPrefix(strings.ToLower(key), ":"); bound {
			values[key] = "{" + w.src.text[from:to] + "}"
		} else {
			values[key] = strings.TrimSpace(html.UnescapeString(w.src.text[from:to]))
		}
	})
	return values, w.state.ration(start, end)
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
