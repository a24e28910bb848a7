package grounding

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A File is a source that a model writes from or judges by.
type File struct{ Path, Text string }

// A Passage is a sentence, heading, table row, code block or line of a source.
type Passage struct {
	Path string
	// From and To are its first and last line.
	From, To int
	// Where is its page, time or heading, if its source was converted.
	Where string
	Kind  facts.PieceKind
	// Text is as a reader sees it, and Source as the file has it.
	Text, Source string
	// Order counts the passages of all the sources, and Paragraph is the Order of the first one in its paragraph.
	Order, Paragraph int

	*text
	// level is set for a heading.
	level int
	// context has the passages that it is read with: its headings, its table's header, and its paragraph's first and previous sentence.
	context []*Passage
}

// Place says where a person can find the passage.
func (p *Passage) Place() string { return facts.Place(p.Path, p.From, p.To, p.Where) }

// Lines returns the passage's file and lines, as in notes.md:3-5, even in a converted text.
func (p *Passage) Lines() string { return p.Path + facts.Place("", p.From, p.To, "") }

// Heading returns the nearest one above the passage, or nil.
func (p *Passage) Heading() *Passage {
	for _, above := range slices.Backward(p.context) {
		if above.Kind == facts.Heading {
			return above
		}
	}
	return nil
}

// hasNear reports whether the passage or its context has a key.
func (p *Passage) hasNear(key string) bool {
	return p.keys[key] || slices.ContainsFunc(p.context, func(other *Passage) bool { return other.keys[key] })
}

// Sources is an index of the files that a document is compared with. It is safe for concurrent use.
type Sources struct {
	Passages []*Passage

	// given is text, such as the task, that needs no source.
	given *Passage
	byKey map[string][]*Passage
	// words has every word in lower case, and common the key of each word that occurs with no capital.
	words, common map[string]bool
	// names has the words that are known to be of a name.
	names map[string]bool
	// before has, for a word of a name, some of the words that come before it in one.
	before map[string][]string
	// all is the text of the sources and what is given, in lower case and with single spaces.
	all       string
	languages map[language]int
	// prose counts the passages that are not of a program, a log or data.
	prose int
	code  codeIndex
	sums  func() sums
}

// NewSources indexes files. The words, names and figures of given need no source. The error names a file that is past
// the parser's limits.
func NewSources(files []File, given string) (*Sources, error) {
	s := &Sources{
		given: &Passage{Path: "the task", Source: given, text: tokenize(given)},
		byKey: map[string][]*Passage{}, before: map[string][]string{}, languages: map[language]int{},
		words: map[string]bool{}, common: map[string]bool{}, names: map[string]bool{},
	}
	s.learn(s.given.text)
	for _, file := range files {
		if err := s.read(file.Path, facts.UnixLines(file.Text)); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	all := []string{given}
	for _, p := range s.Passages {
		all = append(all, p.Text, p.Source)
	}
	s.all = folded(squeeze(strings.Join(all, " ¶ ")))
	s.code, s.sums = newCodeIndex(append([]*Passage{s.given}, s.Passages...)), newSums(s.Passages)
	return s, nil
}

// folded returns a text in the form in which it is looked up: in lower case, with straight apostrophes.
func folded(text string) string { return strings.ReplaceAll(strings.ToLower(text), "’", "'") }

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func (s *Sources) read(path, source string) error {
	pieces, err := facts.Passages(path, source)
	if err != nil {
		return err
	}
	var headings []*Passage
	var previous, header *Passage
	var columns facts.Header
	language, isProse := languageOf(source), facts.IsProse(facts.ReadAs(path))
	for i, piece := range pieces {
		for _, p := range passagesOf(path, source, piece) {
			if header != nil {
				p.Text = cmp.Or(columns.RowText(p.Source), p.Text)
			}
			p.Order, p.Paragraph, p.text = len(s.Passages), len(s.Passages), tokenize(p.Text)
			if len(p.tokens) == 0 && api.CountWords(p.Source) == 0 {
				continue
			}
			p.isRecord = p.Kind == facts.TableRow || !isProse
			if p.Kind == facts.Heading {
				headings = slices.DeleteFunc(slices.Clone(headings), func(above *Passage) bool { return above.level >= p.level })
			}
			p.context = slices.Clip(headings)
			switch {
			case p.Kind == facts.Heading:
				headings = append(headings, p)
			case !isProse && header != nil:
				p.context = append(p.context, header)
			case !isProse:
				header, columns = p, facts.ReadHeader(path, p.Source)
			case previous != nil && piece.Block == pieces[i-min(i, 1)].Block && (piece.Column > 1 || !facts.OpensWithLabel(p.Text)):
				p.Paragraph = previous.Paragraph
				p.context = append(p.context, s.Passages[p.Paragraph], previous)
			}
			s.add(p, language)
			previous = p
		}
	}
	return nil
}

// longestPassage is in bytes. A longer sentence is mostly code or data with no full stop.
const longestPassage = 900

// passagesOf returns a piece as one passage, or as several if it is very long.
func passagesOf(path, source string, piece facts.Piece) (passages []*Passage) {
	line := piece.Line
	add := func(kind facts.PieceKind, text, source string, level int) {
		passages = append(passages, &Passage{
			Path: path, From: line, To: line + strings.Count(source, "\n"), Where: piece.Where,
			Kind: kind, Text: text, Source: source, level: level,
		})
	}
	if source = source[piece.Start:piece.End]; len(source) <= longestPassage {
		add(piece.Kind, piece.Text, source, piece.Level)
		return passages
	}
	for _, part := range wording.Cut(source, longestPassage/3) {
		add(facts.Field, squeeze(part), strings.TrimRight(part, "\n"), 0)
		line += strings.Count(part, "\n")
	}
	return passages
}

func (s *Sources) add(p *Passage, file language) {
	s.Passages = append(s.Passages, p)
	s.languages[file.of(p.Text)]++
	if s.learn(p.text); facts.IsProse(facts.ReadAs(p.Path)) {
		s.prose++
	}
	for key := range p.keys {
		s.byKey[key] = append(s.byKey[key], p)
	}
}

func (s *Sources) learn(t *text) {
	const most = 8
	for i, tok := range t.tokens {
		if tok.kind == hanToken {
			continue
		}
		s.words[strings.TrimSuffix(tok.word, "'s")] = true
		if !isCapital(t.of(tok)) {
			s.common[tok.key] = true
		} else if tok.isName {
			s.names[tok.word] = true
		}
		if i > 0 && t.looksLikeName(i) && t.looksLikeName(i-1) && t.gap(i) == " " && len(s.before[t.name(i)]) < most {
			s.before[t.name(i)] = append(s.before[t.name(i)], t.word(i-1))
		}
	}
}

func (s *Sources) hasWord(word string) bool {
	return s.words[word] || s.words[word+"s"] || s.words[strings.TrimSuffix(word, "s")]
}

func (s *Sources) hasText(text string) bool { return strings.Contains(s.all, folded(text)) }

func (s *Sources) hasKey(key string) bool { return s.byKey[key] != nil || s.given.keys[key] }

// with returns the passages that have a key, or only the first 200, which bounds the cost of a common one.
func (s *Sources) with(key string) []*Passage { return s.byKey[key][:min(len(s.byKey[key]), 200)] }

// weight is larger for a key that few passages have.
func (s *Sources) weight(key string) float64 {
	return math.Log(1 + float64(len(s.Passages))/float64(max(len(s.byKey[key]), 1)))
}

// Nearest returns at most so many passages that share words with a text, the best first.
func (s *Sources) Nearest(plain string, most int) []*Passage { return s.rank(tokenize(plain), most) }

func (s *Sources) rank(t *text, most int) []*Passage {
	scores := map[*Passage]float64{}
	for _, key := range slices.Sorted(maps.Keys(t.keys)) { // The order makes the sum the same in each run.
		for _, p := range s.with(key) {
			scores[p] += s.weight(key)
		}
	}
	byScore := func(a, b *Passage) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a.Order-b.Order) }
	return slices.SortedFunc(maps.Keys(scores), byScore)[:min(len(scores), most)]
}

// cover returns the few passages that between them best cover a text, the best first. A passage must share a word
// before its figures count, or any line with the figure would vouch for it. Each after the first must add two things,
// since any one word is found somewhere. others are the best passage without regard to figures and the best without
// regard to names: if the text has taken another fact's figure or name, they have the right one.
func (s *Sources) cover(t *text) (found, others []*Passage) {
	const candidates, most = 30, 5
	open := slices.DeleteFunc(slices.Clone(t.tokens), func(tok token) bool { return tok.key == "" })
	pool := s.rank(t, candidates)
	choose := func(open []token) (best *Passage) {
		top := 0.0
		for _, p := range pool {
			if gain, size := s.gain(p, open); gain > top && (size >= 2 || found == nil) {
				best, top = p, gain
			}
		}
		return best
	}
	for _, isAside := range []func(token) bool{token.isFigureOrDate, func(tok token) bool { return tok.isName }} {
		if best := choose(slices.DeleteFunc(slices.Clone(open), isAside)); best != nil {
			others = append(others, best)
		}
	}
	for len(found) < most {
		best := choose(open)
		if best == nil {
			break
		}
		found, open = append(found, best), slices.DeleteFunc(open, func(tok token) bool { return best.keys[tok.key] })
	}
	if found == nil {
		return pool[:min(len(pool), 1)], nil
	}
	return found, others
}

// gain weighs the tokens that a passage has. Of two that have the same, the one whose context has more wins, and then the shorter.
func (s *Sources) gain(p *Passage, open []token) (gain, size float64) {
	const ofContext, ofLength = 0.3, 0.01
	seen, hasWord := map[string]bool{}, false
	for _, tok := range open {
		switch weight := tok.size() * s.weight(tok.key); {
		case seen[tok.key]:
		case p.keys[tok.key]:
			gain, size, hasWord = gain+weight, size+tok.size(), hasWord || tok.kind != figureToken
		case p.hasNear(tok.key):
			gain += ofContext * weight
		}
		seen[tok.key] = true
	}
	if !hasWord {
		return 0, 0
	}
	return gain / (1 + ofLength*float64(len(p.keys))), size
}
