package facts

import (
	"cmp"
	"strings"

	"sluice.example/sluice/rules/wording"
)

// reference matches [text][label], [label][] and [^note]. One that is still text after parsing has no definition.
var reference = wording.Pattern(`\[([^\[\]]+)\]\[([^\[\]]*)\]|\[(\^[^\[\]\s]+)\]`)

func (b *builder) addUndefinedReferences(p *phrase) {
	if !IsMarkdown(b.doc.Path) {
		return
	}
	text := p.masked(literalRun)
	for _, m := range reference().FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string { return string(p.shown[max(m[2*n], 0):max(m[2*n+1], 0)]) }
		label := cmp.Or(group(2), group(1), group(3))
		// These are an index as in a[i][j], two citations as in [1][2], and brackets that were escaped.
		isIndex := m[2] >= 0 && m[0] > 0 && isAlnumOr(text[m[0]-1], "]_)")
		isCitation := strings.Trim(group(1)+label, "0123456789") == ""
		from, to := p.offset(m[0], b.src.text), p.endOffset(m[1], b.src.text)
		if !isIndex && !isCitation && !strings.Contains(b.src.text[from:max(from, to)], `\[`) {
			b.doc.UndefinedReferences = append(b.doc.UndefinedReferences, b.src.verbatim(label, from, to))
		}
	}
}
