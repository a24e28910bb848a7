package grounding

import (
	"strings"
	"unicode"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

type tokenKind int

const (
	wordToken tokenKind = iota
	hanToken
	figureToken
	monthToken
	weekdayToken
)

// A token is a word, a Chinese character, a figure, a month or a weekday.
type token struct {
	kind       tokenKind
	start, end int
	// word is the text in lower case. key is what two texts are compared by: a stem, a character with the next one,
	// or a value. It is empty for a word of grammar.
	word, key string
	// clause counts the clauses before it, and phrase the words "and" and "or".
	clause, phrase int
	// place counts the words before it, with a Chinese character as half of one.
	place float64

	figure wording.Figure
	// month is set on a day of that month, and on the month itself.
	month int
	// isName is set on each word of a name, and on the first character of a Chinese one, which ends at nameEnd.
	isName  bool
	nameEnd int
}

// size is how much of a text's content the token is.
func (t token) size() float64 {
	switch {
	case t.key == "":
		return 0
	case t.kind == hanToken:
		return 0.5
	}
	return 1
}

func (t token) isFigureOrDate() bool { return t.kind >= figureToken }

func (t token) isDay() bool { return t.kind == figureToken && t.month > 0 }

// isQuantity reports a figure that is neither a day nor a time of day.
func (t token) isQuantity() bool { return t.kind == figureToken && t.month == 0 && !t.figure.IsTime() }

// A text is a sentence, or its like, in tokens.
type text struct {
	plain  string
	tokens []token
	keys   map[string]bool
	// isRecord says that it is a row or a line of a log, all of whose fields are about one thing.
	isRecord bool
	// idioms are numbers in words that may be no figures, such as "one" and 七个. They bear a figure out, and need no source.
	idioms []wording.Figure
}

func (t *text) of(tok token) string { return t.plain[tok.start:tok.end] }

// is reports whether there is a token of a kind at an index, which may be out of range.
func (t *text) is(i int, kind tokenKind) bool {
	return i >= 0 && i < len(t.tokens) && t.tokens[i].kind == kind
}

// around returns the tokens within so many of an index.
func (t *text) around(i, n int) []token { return t.tokens[max(0, i-n):min(len(t.tokens), i+n)] }

// word returns "" for an index that is out of range.
func (t *text) word(i int) string {
	if i < 0 || i >= len(t.tokens) {
		return ""
	}
	return t.tokens[i].word
}

// gap returns what stands between a token and the one before it.
func (t *text) gap(i int) string {
	if i == 0 {
		return t.plain[:t.tokens[0].start]
	}
	return t.plain[t.tokens[i-1].end:t.tokens[i].start]
}

// clause returns the tokens of the clause that has a token.
func (t *text) clause(i int) (from, to int) {
	const longest = 60
	from, to = i, i
	for from > max(0, i-longest) && t.tokens[from-1].clause == t.tokens[i].clause {
		from--
	}
	for to < min(len(t.tokens), i+longest) && t.tokens[to].clause == t.tokens[i].clause {
		to++
	}
	return from, to
}

func (t *text) between(from, to int) string { return t.plain[t.tokens[from].start:t.tokens[to-1].end] }

// set returns the test for being one of some words.
func set(words string) func(string) bool {
	return func(word string) bool {
		return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+words+" ", " "+word+" ")
	}
}

var (
	opensClause = set("if unless when while because but although whereas until once so which provided")
	// numbering matches the end of a label such as "step 3", whose number is the writer's own.
	numbering = wording.Pattern(`(?i)(?:\b(?:step|figure|table|section|chapter|part|example|option|phase|item|passage)s?|第|步骤|图) ?$`)
	fragment  = wording.Pattern(`[^-‐‑]+`)
)

func tokenize(plain string) *text {
	t := &text{plain: plain, keys: map[string]bool{}}
	done := 0
	for f := range wording.Figures(plain) {
		const reach = 12
		isIdiom := f.Casual() && (f.Value == "1" || api.Unspaced(wording.FirstRune(plain[f.Start:])))
		if isIdiom && !isChineseDate(plain, f) {
			t.idioms = append(t.idioms, f)
			continue
		} else if f.Start < done || f.Unit == "" && numbering().MatchString(plain[max(0, f.Start-reach):f.Start]) {
			continue
		}
		t.addWords(done, f.Start)
		// Letters that follow digits, as in 12th or 26A, belong to them.
		done = len(plain) - len(strings.TrimLeftFunc(plain[f.End:], isLatin))
		word := strings.ToLower(plain[f.Start:done])
		t.tokens = append(t.tokens, token{kind: figureToken, start: f.Start, end: done, word: word, key: "#" + f.Value, figure: f})
	}
	t.addWords(done, len(plain))
	t.readDates()
	t.number()
	t.readNames()
	return t
}

func (t *text) addWords(from, to int) {
	for at, word := range api.Words(t.plain[from:to]) {
		if api.Unspaced(wording.FirstRune(word)) {
			t.tokens = append(t.tokens, token{kind: hanToken, start: from + at, end: from + at + len(word), word: word})
			continue
		}
		for _, part := range fragment().FindAllStringIndex(word, -1) {
			tok := token{start: from + at + part[0], end: from + at + part[1]}
			tok.word = folded(t.of(tok))
			if bare, _, _ := strings.Cut(tok.word, "'"); !strings.HasSuffix(tok.word, "n't") {
				tok.key = wording.Term(bare)
			}
			t.tokens = append(t.tokens, tok)
		}
	}
}

// number gives each token its clause and place, and each Chinese character its key.
func (t *text) number() {
	clause, phrase, place := 0, 0, 0.0
	for i := range t.tokens {
		tok := &t.tokens[i]
		if strings.ContainsAny(t.gap(i), ",;:.!?()|–—，；：。！？（）") || opensClause(tok.word) || t.word(i-2)+t.word(i-1) == "的话" {
			clause++
		}
		if tok.kind == hanToken && t.isJoined(i+1) {
			tok.key = tok.word + t.word(i+1)
		} else if tok.kind == hanToken && !t.isJoined(i) {
			tok.key = tok.word
		}
		if tok.word == "and" || tok.word == "or" {
			phrase++
		}
		tok.clause, tok.phrase, tok.place = clause, phrase, place
		if place += tok.size(); tok.key != "" {
			t.keys[tok.key] = true
		}
	}
}

// isJoined reports a Chinese character that directly follows another.
func (t *text) isJoined(i int) bool {
	return t.is(i, hanToken) && t.is(i-1, hanToken) && t.gap(i) == ""
}

func isLatin(r rune) bool { return unicode.Is(unicode.Latin, r) }

func isCapital(word string) bool { return unicode.IsUpper(wording.FirstRune(word)) }

// A stretch is the tokens from one index up to another.
type stretch struct{ from, to int }

// neighbour returns the next token of content in a token's clause, in one direction, or -1.
func (t *text) neighbour(i, step int) int {
	if j := t.content(i+step, step); j >= 0 && t.tokens[j].clause == t.tokens[i].clause {
		return j
	}
	return -1
}

// content returns the first index from i on, in one direction, of a token that is no word of grammar, or else -1.
func (t *text) content(i, step int) int {
	for ; i >= 0 && i < len(t.tokens); i += step {
		if tok := t.tokens[i]; !tok.isChineseGrammar() && (tok.kind == hanToken || tok.key != "") {
			return i
		}
	}
	return -1
}

func (t token) isChineseGrammar() bool {
	return t.kind == hanToken && strings.Contains(chineseGrammar, t.word)
}

// chineseGrammar has the characters that say nothing of a subject.
const chineseGrammar = "的了是在将请并和与及或把被对于为以可会要需应您你我们各位这那该此其等也都已还就而且则之从至到有个能"
