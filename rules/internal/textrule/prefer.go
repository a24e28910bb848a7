package textrule

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/internal/pattern"
	"sluice.example/sluice/rules/internal/prose"
)

// A preference is what to write in place of one pattern.
type preference struct {
	choices []string
	// advice says that the choices were given as a list, so a person picks one.
	advice bool
	// ownCapital says that the pattern is written with an opening capital, which is then the term's and not the sentence's.
	ownCapital bool
	// exact and unsafe are the options of those names.
	exact, unsafe bool
}

var (
	groupReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(?:\$|\d|\{\d\})`) })
	openingCapital = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\(\?-?i\)|\(\?:|\(|\\b)*\p{Lu}`) })
)

func (c Compiler) prefer(first any, o options) (judge, error) {
	table, ok := first.(map[string]any)
	if !ok {
		return nil, errors.New(`it needs a table of patterns and their replacements, such as {"utilize": "use"}`)
	}
	patterns := slices.Sorted(maps.Keys(table))
	set, err := c.set(patterns, o)
	if err != nil {
		return nil, err
	}
	preferences := make([]preference, len(patterns))
	for i, source := range patterns {
		preferences[i], err = newPreference(source, table[source], set.Groups(i))
		if err != nil {
			return nil, fmt.Errorf("the replacement for `%s` %w", source, err)
		}
		preferences[i].exact, preferences[i].unsafe = o.exact, o.unsafe
	}
	return func(ctx context.Context, a area, report func(fault)) error {
		matches, err := set.Find(ctx, a.Text, a.ranges)
		for _, m := range matches {
			if f, wrong := preferences[m.Pattern].judge(a.Text, m); wrong {
				report(f)
			}
		}
		return err
	}, nil
}

func newPreference(source string, value any, groups int) (p preference, err error) {
	p.choices, err = textsOf(value)
	if err != nil || len(p.choices) == 0 {
		return p, errNoTexts
	}
	_, isOne := value.(string)
	p.advice, p.ownCapital = !isOne, openingCapital().MatchString(source)
	for _, reference := range groupReference().FindAllString(strings.Join(p.choices, " "), -1) {
		if n := groupNumber(reference); n > groups {
			return p, fmt.Errorf("uses %s, and the pattern has no such group; write $$ for a dollar sign", reference)
		}
	}
	return p, nil
}

// groupNumber returns -1 for $$.
func groupNumber(reference string) int {
	return strings.IndexByte("0123456789", strings.TrimRight(reference, "}")[len(strings.TrimRight(reference, "}"))-1])
}

func expand(replacement string, quote func(prose.Range) string, m pattern.Match) string {
	if !strings.Contains(replacement, "$") {
		return replacement
	}
	return groupReference().ReplaceAllStringFunc(replacement, func(reference string) string {
		switch n := groupNumber(reference); n {
		case -1:
			return "$"
		case 0:
			return quote(m.Range)
		default:
			return quote(m.Groups[n-1])
		}
	})
}

// judge reports whether a match is other than all the choices.
func (p preference) judge(text *prose.Text, m pattern.Match) (f fault, wrong bool) {
	all := text.String()
	actual := all[m.Start:m.End]
	var choices []string
	mayBeName := false
	for _, template := range p.choices {
		choice := expand(template, text.Quote, m)
		cased, isDoubtful := inCaseOf(all, m.Range, choice, p.ownCapital)
		isRecasing := strings.EqualFold(actual, choice)
		if standsAround(all, m.Range, choice) || standsAround(all, m.Range, cased) && (!isRecasing || !p.exact && (!isDoubtful || cased == capitalize(choice))) {
			return f, false
		} else if !isRecasing { // Where only the case is wrong, the choice's own is meant.
			choice, mayBeName = cased, isDoubtful
		}
		choices = append(choices, choice)
	}
	switch {
	case p.advice:
		return replacing(m.Range, false, choices...), true
	case choices[0] == "":
		f = removing(all, m.Range)
	default:
		f = replacing(m.Range, suitsArticle(all[:m.Start], actual, choices[0]), choices[0])
		if written := expand(p.choices[0], text.Written, m); written != expand(p.choices[0], text.Quote, m) {
			f.written, _ = inCaseOf(all, m.Range, written, p.ownCapital)
		}
	}
	f.unsafe = p.unsafe || mayBeName
	return f, true
}

// replacing words a fault that one of some choices would mend.
func replacing(r prose.Range, mends bool, choices ...string) fault {
	return fault{Range: r, expected: strings.Join(choices, " or "), mends: mends, advise: func(quoted string) (string, string) {
		better := `"` + strings.Join(choices, `" or "`) + `"`
		return "use " + better + " instead of " + quoted, "Replace " + quoted + " with " + better
	}}
}

var nextWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ (\pL+)`) })

// removing words a fault whose text should go. At the start of a sentence the next word takes over its capital.
func removing(all string, r prose.Range) fault {
	actual, next := all[r.Start:r.End], nextWord().FindString(all[r.End:min(len(all), r.End+64)])
	f := fault{Range: r, advise: func(string) (string, string) { return "leave out " + quote(actual), "Remove " + quote(actual) }}
	last, _ := utf8.DecodeLastRuneInString(actual)
	switch isWord := unicode.IsUpper(last) || unicode.IsLower(last); {
	case isWord && next == "": // Its going would leave a space or a comma astray.
	case startsUpper(actual) && startsSentence(all[:r.Start]):
		f.End, f.expected, f.mends = r.End+len(next), capitalize(strings.TrimSpace(next)), true
	default:
		f.mends = suitsArticle(all[:r.Start], actual, strings.TrimSpace(next))
	}
	return f
}

// standsAround reports whether the text at a match already is a replacement, which may be longer than the match.
func standsAround(all string, r prose.Range, replacement string) bool {
	for start := max(0, r.End-len(replacement)); start <= r.Start; start++ {
		if strings.HasPrefix(all[start:], replacement) && (len(replacement) == r.End-r.Start || !pattern.InWord(all, start) && !pattern.InWord(all, start+len(replacement))) {
			return true
		}
	}
	return false
}

// suitsArticle reports false where "a" or "an" comes before a word, and may not suit the one that takes its place.
func suitsArticle(before, actual, replacement string) bool {
	words := strings.Fields(strings.ToLower(before[max(0, len(before)-len(" an ")):]))
	if len(words) == 0 || !strings.HasSuffix(before, " ") || replacement == "" || strings.EqualFold(actual[:1], replacement[:1]) {
		return true
	}
	first := strings.ToLower(replacement[:1])
	switch words[len(words)-1] {
	case "a":
		return !strings.ContainsAny(first, "aeiouh")
	case "an":
		return strings.ContainsAny(first, "aeio")
	}
	return true
}

// consistent holds a page to the spelling that it uses first, of each list of them.
func (c Compiler) consistent(first any, o options) (judge, error) {
	lists, ok := first.([]any)
	if _, err := textsOf(first); err == nil && len(lists) > 0 {
		lists = []any{first}
	}
	var patterns []string
	var listOf []int
	for i, list := range lists {
		spellings, err := textsOf(list)
		ok = ok && err == nil && len(spellings) > 1
		patterns, listOf = append(patterns, spellings...), append(listOf, slices.Repeat([]int{i}, len(spellings))...)
	}
	if !ok {
		return nil, errors.New(`it needs lists of spellings, such as [["advisor", "adviser"], ["centre", "center"]]`)
	}
	set, err := c.set(patterns, o)
	return func(ctx context.Context, a area, report func(fault)) error {
		matches, err := set.Find(ctx, a.Text, a.ranges)
		firsts := map[int]pattern.Match{}
		for _, m := range matches {
			first, seen := firsts[listOf[m.Pattern]]
			if !seen {
				firsts[listOf[m.Pattern]] = m
			} else if source := patterns[first.Pattern]; first.Pattern != m.Pattern {
				report(inconsistency(a.Text, m, source, a.Quote(first.Range)))
			}
		}
		return err
	}, err
}

// inconsistency can be mended only if the first spelling's pattern is plain text.
func inconsistency(text *prose.Text, m pattern.Match, source, earlier string) fault {
	isPlain := regexp.QuoteMeta(source) == source
	mayBeName := false
	if isPlain && strings.EqualFold(text.Quote(m.Range), source) {
		earlier = source
	} else if isPlain {
		earlier, mayBeName = inCaseOf(text.String(), m.Range, source, false)
	}
	f := replacing(m.Range, isPlain, earlier)
	f.unsafe = mayBeName
	f.advise = func(quoted string) (string, string) {
		return quoted + " is spelled " + quote(earlier) + " earlier on this page", "Keep to one spelling"
	}
	return f
}
