package textrule

import (
	"context"
	"strings"
	"sync"

	"github.com/golangci/misspell"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/internal/prose"
)

var corrections = sync.OnceValue(func() map[string]string {
	pairs := misspell.DictMain
	table := make(map[string]string, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		table[pairs[i]] = pairs[i+1]
	}
	return table
})

// spelled finds common misspellings. It passes over a word with capitals inside it, which may be a name.
func (Compiler) spelled(any, options) (judge, error) {
	return func(ctx context.Context, a area, report func(fault)) error {
		for _, r := range a.ranges {
			text := a.String()[r.Start:r.End]
			for at, compound := range api.Words(text) {
				for word := range strings.SplitSeq(compound, "-") {
					right, wrong := corrections()[strings.ToLower(word[:1])+word[1:]]
					if wrong && !pattern.InWord(text, at) && !pattern.InWord(text, at+len(word)) {
						if startsUpper(word) {
							right = capitalize(right)
						}
						report(misspelling(prose.Range{Start: r.Start + at, End: r.Start + at + len(word)}, right))
					}
					at += len(word) + len("-")
				}
			}
		}
		return ctx.Err()
	}, nil
}

func misspelling(r prose.Range, right string) fault {
	return fault{Range: r, expected: right, mends: true, advise: func(quoted string) (string, string) {
		return quoted + " is a misspelling of " + quote(right), "Replace it with " + quote(right)
	}}
}
