package facts

import (
	"slices"
	"sort"
	"strings"

	"sluice.example/sluice/rules/wording"
)

// A templateTag is the text's [start, end): a shortcode, or a tag or variable of Liquid or Jinja.
type templateTag struct{ start, end int }

// maskTemplates finds a text's template tags from an offset on, and fills each with a mark that means nothing in
// Markdown. A generator expands its tags first, so their spaces, quotes and bars must not shape links or tables.
// Offsets and lines stay as they were.
func maskTemplates(text string, from int) (masked string, tags []templateTag) {
	finder := tagFinder{text: text, next: map[string]int{}}
	for at := finder.find("{", from); at < len(text); at = finder.find("{", at) {
		if end := finder.tagEnd(at); end > 0 {
			tags, at = append(tags, templateTag{at, end}), end
		} else {
			at++
		}
	}
	if tags == nil {
		return text, nil
	}
	var out strings.Builder
	out.Grow(len(text))
	for _, tag := range tags {
		out.WriteString(text[out.Len() : tag.start+1])
		inMargin := false
		for i := tag.start + 1; i < tag.end-1; i++ {
			inMargin = text[i] == '\n' || inMargin && strings.IndexByte(" \t>", text[i]) >= 0 && !strings.HasPrefix(text[i:], ">}}")
			if inMargin {
				out.WriteByte(text[i])
			} else {
				out.WriteByte('%')
			}
		}
	}
	out.WriteString(text[out.Len():])
	return out.String(), tags
}

type tagFinder struct {
	text string
	// next has the offset at which each mark was last found, so that no stretch of the text is searched twice for one.
	next map[string]int
}

// find returns the offset of the first mark at or after from, or the length of the text.
func (f *tagFinder) find(mark string, from int) int {
	if at, ok := f.next[mark]; !ok || at < from {
		before, _, _ := strings.Cut(f.text[from:], mark)
		f.next[mark] = from + len(before)
	}
	return f.next[mark]
}

var delimiters = [][2]string{{"{{<", ">}}"}, {"{{%", "%}}"}, {"{{", "}}"}, {"{%", "%}"}, {"{# ", "#}"}}

// tagEnd returns the end of the tag that starts at start, or 0. No tag holds a fence, and only a shortcode holds a
// backquote, so that code which shows half a tag stays code.
func (f *tagFinder) tagEnd(start int) int {
	rest, barred := f.text[start:], "`"
	i := slices.IndexFunc(delimiters, func(pair [2]string) bool { return strings.HasPrefix(rest, pair[0]) })
	if i < 0 || start > 0 && f.text[start-1] == '\\' {
		return 0
	}
	closer := delimiters[i][1]
	if len(closer) == 3 && !strings.HasPrefix(strings.TrimLeft(rest[3:], " ."), "`") {
		barred = "```"
	}
	end := f.find(closer, start+2) + len(closer)
	if end > len(f.text) || f.find(barred, start) < end || closer == "}}" && f.find("\n\n", start) < end {
		return 0
	}
	return max(end, f.pairEnd(start, end))
}

var (
	// codeTag opens a pair of tags that hold code or a comment.
	codeTag = wording.Pattern(`^\{(?:\{[<%]|%-?)\s*(highlight|comment)\b`)
	// linkTag is a tag that a generator turns into a page's address.
	linkTag = wording.Pattern(`^\{(?:\{[<%]\s*(?:rel)?ref|%-?\s*(?:link|post_url))\s`)
)

// pairEnd returns the end of the closing tag, if the text's [start, end) opens code or a comment. Otherwise it returns 0.
func (f *tagFinder) pairEnd(start, end int) int {
	m := codeTag().FindStringSubmatch(f.text[start:min(end, start+32)])
	if m == nil {
		return 0
	}
	word, closer := "end"+m[1], "%}"
	if f.text[start+1] == '{' {
		word, closer = "/"+m[1], "}}"
	}
	at := f.find(word, end)
	if f.find("```", start) < at || start > 0 && f.text[start-1] == '`' {
		return 0
	}
	return max(0, markEnd(f.text[:min(at+32, len(f.text))], at, closer))
}

// tagsIn returns the tags that overlap the text's [start, end).
func (s *parseState) tagsIn(start, end int) []templateTag {
	first := sort.Search(len(s.tags), func(i int) bool { return s.tags[i].end > start })
	past := sort.Search(len(s.tags), func(i int) bool { return s.tags[i].start >= end })
	return s.tags[first:max(first, past)]
}
