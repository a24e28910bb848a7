package grounding

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

var (
	// identifier matches a flag in its first group, or else a name in its second.
	identifier = wording.Pattern("(?:^|[\\s`(\\[|'\"=，、（\\p{Han}])(--?[a-zA-Z][\\w-]*\\w|-[a-zA-Z])|\\b([a-zA-Z_]\\w*)")
	inlineCode = wording.Pattern("`+[^`]+`+")
	address    = wording.Pattern(`(?i)https?://[^\s)>\]"'\x60\p{Han}]*[\w/]|` +
		`\b[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b(?:[\w-]+\.)+(?:com|org|net|io|gov|edu|cn|uk)\b`)
	quotation = wording.Pattern(`(?:^|\D)"([^"]+)"|“([^”]+)”|「([^」]+)」|『([^』]+)』|«([^»]+)»`)
)

// A codeIndex finds what a document must copy exactly.
type codeIndex struct {
	// passages has the first passage with each identifier, flag and address. Addresses are in lower case.
	passages map[string]*Passage
	// words returns the words of all passages, each between spaces, and the offset there at which each passage starts.
	words func() (string, []int)
	all   []*Passage
}

func newCodeIndex(passages []*Passage) codeIndex {
	index := codeIndex{passages: map[string]*Passage{}, all: passages}
	for _, p := range slices.Backward(passages) {
		for _, name := range identifiers(p.Source) {
			index.passages[name] = p
		}
		if strings.ContainsAny(p.Source, "./") {
			for _, found := range address().FindAllString(p.Source, -1) {
				index.passages[bareAddress(found)] = p
			}
		}
	}
	index.words = sync.OnceValues(func() (string, []int) {
		var all strings.Builder
		var starts []int
		for _, p := range passages {
			starts = append(starts, all.Len())
			all.WriteString(wordsOf(p.plain))
		}
		return all.String() + " ", starts
	})
	return index
}

func identifiers(text string) (names []string) {
	for _, match := range identifier().FindAllStringSubmatch(text, -1) {
		names = append(names, match[1]+match[2])
	}
	return names
}

func bareAddress(found string) string {
	found = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(found), "https://"), "http://")
	return strings.TrimSuffix(strings.TrimPrefix(found, "www."), "/")
}

func wordsOf(text string) string {
	var words strings.Builder
	for _, word := range api.Words(folded(text)) {
		words.WriteString(" " + word)
	}
	return words.String()
}

// note records a text as found in a passage, or flags it if the passage is nil.
func (c *comparison) note(kind Kind, text string, p *Passage) {
	switch p {
	case c.sources.given:
	case nil:
		f := Flag{Kind: kind, Text: text, Reason: kind.absence(text), IsAbsent: true}
		if at := strings.Index(c.plain, text); at >= 0 {
			f.start, f.end = at, at+len(text)
		}
		c.add(f)
	default:
		c.statement.found = append(c.statement.found, Flag{Kind: kind, Text: text, Passage: p})
	}
}

// hasAddress reports whether the sources have a host, or the whole of an email address.
func (s *Sources) hasAddress(address string) bool {
	whole := `(?:^|[^\w.+-])` + regexp.QuoteMeta(address) + `\.?(?:$|[^\w.-])`
	return s.hasText(address) && (!strings.Contains(address, "@") || regexp.MustCompile(whole).MatchString(s.all))
}

// compareCode looks up addresses and flags anywhere, every name in inline code, and those in prose that only code could have.
// The other names in a block of code may be an example's own.
func (c *comparison) compareCode() {
	index := c.sources.code.passages
	for _, found := range address().FindAllString(c.markup, -1) {
		if bare := bareAddress(found); index[bare] != nil || strings.Contains(bare, "/") || !c.sources.hasAddress(bare) {
			c.note(Addresses, found, index[bare])
		}
	}
	look := func(text string, isCode bool) {
		for _, name := range identifiers(text) {
			switch {
			case name[0] == '-':
				c.note(Flags, name, index[name])
			case isCode && name == strings.ToUpper(name) && index[strings.ToLower(name)] != nil: // It stands for a value, as FILE does.
			case isCode, strings.Contains(strings.Trim(name, "_"), "_") && c.statement.Kind != facts.Code && !c.isData():
				c.note(Code, name, index[name])
			}
		}
	}
	rest := address().ReplaceAllString(c.plain, " ")
	if c.statement.Kind != facts.Code {
		for _, span := range inlineCode().FindAllString(c.markup, -1) {
			look(address().ReplaceAllString(span, " "), true)
			rest = strings.Replace(rest, strings.Trim(span, "` "), " ", 1)
		}
	}
	look(rest, false)
}

// compareQuotations ignores case and punctuation, and lets an ellipsis leave words out. A word or two in quotation marks is a label.
func (c *comparison) compareQuotations() {
	const shortest, shortestChinese = 3, 6
	if c.isData() {
		return
	}
	for _, match := range quotation().FindAllStringSubmatch(c.plain, -1) {
		quoted := strings.Join(match[1:], "")
		if count := api.CountWords(quoted); count >= shortestChinese || count >= shortest && !wording.IsChinese(quoted) {
			c.note(Quotations, quoted, c.sources.code.quoted(quoted))
		}
	}
}

// quoted returns the passage in which a quotation starts, or nil.
func (index codeIndex) quoted(text string) *Passage {
	words, starts := index.words()
	first, from := -1, 0
	for part := range strings.SplitSeq(strings.ReplaceAll(text, "...", "…"), "…") {
		own := wordsOf(part)
		n := strings.Index(words[from:], own+" ")
		if n < 0 {
			return nil
		} else if first < 0 && own != "" {
			first = from + n
		}
		from += n + len(own)
	}
	n, _ := slices.BinarySearch(starts, first+1)
	return index.all[max(0, n-1)]
}
