// Package grounding compares a document with its sources, with no model. For each sentence it finds the nearest
// passages, marks the words that they lack, and flags what is likely to be false. It proves no sentence true.
//
// A doubt is only flagged, and only what no source has at all may be repaired: most sentences of a draft are true,
// so most doubts are false alarms.
//
// Start at [comparison.run], which calls each kind of comparison in turn. Each kind has a file of its own.
package grounding

import (
	"cmp"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A Kind is a way in which a sentence can depart from its sources.
type Kind string

// The kinds of flag.
const (
	Figures    Kind = "figures"
	Dates      Kind = "dates"
	Addresses  Kind = "addresses"
	Flags      Kind = "flags"
	Code       Kind = "code"
	Sense      Kind = "sense"
	Names      Kind = "names"
	Values     Kind = "values"
	Quotations Kind = "quotations"
	Wording    Kind = "wording"
)

// Kinds lists them all, the likeliest fault first.
func Kinds() []Kind {
	return []Kind{Figures, Dates, Addresses, Flags, Code, Sense, Names, Values, Quotations, Wording}
}

// A Statement is a piece of a document, with how it compares with the sources.
type Statement struct {
	facts.Piece
	// IsClaim says that it asserts a fact, as a greeting or a question does not.
	// IsForeign says that it is not in the sources' language, so its words were not compared.
	IsClaim, IsForeign bool
	// Nearest has the passages that between them best cover it, the best first.
	Nearest []*Passage
	// Overlap is the share of its words that any source has, and Nearness the share that the best passage has.
	Overlap, Nearness float64
	Marks             []Mark
	// Flags are in the order of [Kinds].
	Flags []Flag

	// found has the figures, code and quotations that were looked up and are in a passage.
	found []Flag
	// added counts the words that are the writer's own, with a Chinese character as half of one.
	added float64
}

// A Mark is a run of words that the nearest passages lack.
type Mark struct {
	// Start and End are byte offsets into the statement's text.
	Start, End int
	// Instead is what a passage has in its place, if that can be told.
	Instead string
	// IsFlagged says that a flag is about these words.
	IsFlagged bool
}

// A Flag is a reason to think that a statement is false.
type Flag struct {
	Kind   Kind
	Reason string
	// Text is what it is about. It is empty if that is the whole statement.
	Text string
	// Passage is the one to read beside it, if there is one, and Instead is what that has in the place of Text.
	Passage *Passage
	Instead string
	// IsAbsent says that no source has Text at all.
	IsAbsent bool

	// start and end are offsets into the statement's text. Both are 0 if only its source has Text.
	start, end int
}

// A comparison is the work on one statement.
type comparison struct {
	*text
	statement Statement
	// markup is the statement as its document has it.
	markup     string
	language   language
	sources    *Sources
	isDataFile bool
	// others are passages beside the nearest that may have the right figure or name.
	others []*Passage
	// heading and previous are the statement's context in its own document.
	heading, previous *text
}

// Compare returns a statement for each piece of a document, which must have Unix line ends.
func (s *Sources) Compare(path, document string) ([]Statement, error) {
	pieces, err := facts.Pieces(path, document, false)
	if err != nil {
		return nil, err
	}
	statements, language := make([]Statement, len(pieces)), languageOf(document)
	heading, previous := &text{}, &text{}
	for i, p := range pieces {
		c := newComparison(p, language, s)
		c.markup, c.heading, c.previous = document[p.Start:p.End], heading, previous
		c.isDataFile, c.isRecord = !facts.IsProse(path), p.Kind == facts.TableRow
		statements[i], previous = c.run(), c.text
		if p.Kind == facts.Heading {
			heading = c.text
		}
	}
	return statements, nil
}

// CompareText is like [Sources.Compare] for one plain sentence.
func (s *Sources) CompareText(sentence string) Statement {
	return newComparison(facts.Piece{Span: api.Span{Text: sentence}, Item: -1}, languageOf(sentence), s).run()
}

func newComparison(p facts.Piece, file language, s *Sources) *comparison {
	return &comparison{
		text: tokenize(p.Text), statement: Statement{Piece: p}, markup: p.Text, language: file.of(p.Text), sources: s,
		heading: &text{}, previous: &text{},
	}
}

func (c *comparison) run() Statement {
	s := &c.statement
	c.dropNumbering()
	s.Nearest, c.others = c.sources.cover(c.text)
	s.IsClaim = c.isClaim()
	c.measure()
	s.IsForeign = !c.sources.useLanguage(c.language) && s.Overlap < 0.5
	c.compareCode()
	if s.Kind != facts.Code {
		c.compareFigures()
	}
	if s.Kind != facts.Code && !s.IsForeign {
		c.compareQuotations()
		if c.language != another && s.Kind != facts.Heading && s.Kind != facts.TableHeader {
			c.compareNames()
		}
		if s.IsClaim && c.language != another && !c.isData() {
			c.compareSense()
			c.compareWording()
		}
	}
	if c.isDataFile && c.isData() {
		c.compareValue()
	}
	slices.SortStableFunc(s.Flags, func(a, b Flag) int { return slices.Index(Kinds(), a.Kind) - slices.Index(Kinds(), b.Kind) })
	c.mark()
	if len(s.Flags) > 0 && s.Flags[0].Passage != nil && !slices.Contains(s.Nearest, s.Flags[0].Passage) {
		s.Nearest = append(s.Nearest, s.Flags[0].Passage)
	}
	if !s.IsClaim && s.Flags == nil && s.Kind != facts.Code {
		s.Nearest = nil
	}
	return *s
}

// isData reports a line of JSON, YAML or front matter.
func (c *comparison) isData() bool { return c.statement.Kind == facts.Field }

// dropNumbering blanks the 2.1 that opens a heading. A year there is a fact.
func (c *comparison) dropNumbering() {
	if c.statement.Kind != facts.Heading || len(c.tokens) == 0 {
		return
	}
	tok := &c.tokens[0]
	isYear := len(tok.figure.Value) == len("2026") && !strings.Contains(tok.figure.Value, ".")
	if tok.kind == figureToken && tok.figure.Unit == "" && tok.month == 0 && !isYear {
		tok.kind, tok.key, tok.word = wordToken, "", ""
	}
}

// measure sets the overlap and the nearness. It counts each word once, and no figure or word of courtesy.
func (c *comparison) measure() {
	s, isCourtesy, keys := &c.statement, courtesy().MatchString(c.plain), map[string]bool{}
	shared := 0.0
	for _, tok := range c.tokens {
		if tok.key == "" || tok.kind == figureToken || keys[tok.key] || isCourtesy && courtesyTerms()[tok.key] {
			continue
		}
		if keys[tok.key] = true; c.sources.hasKey(tok.key) {
			shared++
		}
	}
	if s.Overlap = 1; len(keys) > 0 {
		s.Overlap = shared / float64(len(keys))
	}
	if len(s.Nearest) > 0 {
		s.Nearness = wording.Shared(keys, s.Nearest[0].keys)
	}
}

// flag adds a flag on some tokens.
func (c *comparison) flag(f Flag, from, to int) {
	f.start, f.end = c.tokens[from].start, c.tokens[to-1].end
	f.Text = c.plain[f.start:f.end]
	c.add(f)
}

// add adds a flag, unless its words have one.
func (c *comparison) add(f Flag) {
	const most = 20
	s := &c.statement
	if len(s.Nearest) > 0 {
		f.Passage = cmp.Or(f.Passage, s.Nearest[0])
	}
	overlaps := func(other Flag) bool { return f.start < other.end && other.start < f.end }
	if len(s.Flags) < most && !slices.ContainsFunc(s.Flags, overlaps) {
		s.Flags = append(s.Flags, f)
	}
}
