package claim

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// longestPassage is in bytes. A longer sentence, which is mostly code or data with no full stop, is cut into parts.
const longestPassage = 900

// A Passage is a sentence, heading, table row, code block or line of a source.
type Passage struct {
	Path string
	// From and To are its first and last line.
	From, To int
	Kind     facts.PieceKind
	// Text is as a reader sees it, and Raw as the source has it.
	Text, Raw string
	// Order counts the passages of all the sources, and Paragraph their paragraphs and list items.
	Order, Paragraph int
	// Listed says that it is in a list item or a labelled line, which is a note of its own.
	Listed bool
	// Under lists the headings above it, outermost first.
	Under []api.Heading
	// Words are its terms, less its figures.
	Words map[string]bool

	amounts []amount
}

// Place is the passage's file and lines, as in notes.md:3-5.
func (p *Passage) Place() string {
	if p.To > p.From {
		return fmt.Sprintf("%s:%d-%d", p.Path, p.From, p.To)
	}
	return fmt.Sprint(p.Path, ":", p.From)
}

// HasMoney reports whether the passage states a sum of money.
func (p *Passage) HasMoney() bool {
	return slices.ContainsFunc(p.amounts, func(a amount) bool { return slices.Contains([]string{"$", "¥", "€", "£"}, a.Unit) })
}

// Said returns the text of a passage without any speaker's label.
func (p *Passage) Said() string {
	return p.Text[len(speaker().FindString(p.Text)):]
}

// dependent matches a sentence that needs what came before it, or its speaker.
var dependent = wording.Pattern(`^(?:Its?|This|That|These|Those|They|Their|He|She|Then|But|So|And|Otherwise|However|Both|Such|Another)\b|` +
	`(?i:\bthe (?:other|former|latter)\b)|\b(?:I|me|my)\b|^(?:它|这|那|其|然后|否则|但|[两二]者)|另一个|[前后]者|[我你]`)

// IsDependent reports a sentence that makes sense only after the one before it, or from its own speaker.
func (p *Passage) IsDependent() bool { return dependent().MatchString(p.Said()) }

// StandsAlone reports a whole sentence that can be quoted anywhere.
func (p *Passage) StandsAlone() bool {
	first, _ := utf8.DecodeRuneInString(p.Said())
	return p.Kind == facts.Sentence && wording.IsEnded(p.Text) && !wording.IsQuestion(p.Text) && !unicode.IsLower(first) && !unicode.IsPunct(first) && !p.IsDependent()
}

// Sources is an index of the files that claims are checked against.
type Sources struct {
	Passages []*Passage
	// Chinese reports that they are mostly in Chinese.
	Chinese bool

	byWord  map[string][]*Passage
	byValue map[string][]*Passage
	text    string // Text has all the sources, with single spaces.
}

// NewSources indexes files. Its error names a file that is past the parser's limits.
func NewSources(files []prompt.Source) (*Sources, error) {
	s := &Sources{byWord: map[string][]*Passage{}, byValue: map[string][]*Passage{}}
	var texts []string
	for _, file := range files {
		if err := s.read(file.Path, facts.UnixLines(file.Text)); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		texts = append(texts, squeeze(file.Text))
	}
	s.text = strings.Join(texts, "\n")
	s.Chinese = wording.IsChinese(s.text)
	return s, nil
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// speaker matches the label that opens a line of a transcript or a form.
var speaker = wording.Pattern(`^(?:\p{Han}{1,6}：|\p{Lu}\pL*(?: \pL+)?: )`)

func (s *Sources) read(path, text string) error {
	pieces, err := facts.Passages(path, text)
	if err != nil {
		return err
	}
	doc, err := facts.Parse(path, []byte(text), nil)
	if err != nil {
		return err
	}
	var under []api.Heading
	paragraph, listed := 0, false
	for i, piece := range pieces {
		if i == 0 || piece.Block != pieces[i-1].Block || piece.Column == 1 && speaker().MatchString(piece.Text) {
			paragraph, listed = len(s.Passages), piece.Item >= 0 || piece.Kind == facts.TableRow || speaker().MatchString(piece.Text)
		}
		if piece.Kind == facts.Heading {
			heading := doc.Headings[0]
			for len(under) > 0 && under[len(under)-1].Level >= heading.Level {
				under = under[:len(under)-1]
			}
			under, doc.Headings = append(slices.Clip(under), heading), doc.Headings[1:]
		}
		p := Passage{Path: path, From: piece.Line, Kind: piece.Kind, Text: piece.Text, Raw: text[piece.Start:piece.End], Paragraph: paragraph, Listed: listed, Under: under}
		if len(p.Raw) <= longestPassage {
			s.add(p)
			continue
		}
		for _, part := range Cut(p.Raw, longestPassage/3) {
			p.Kind, p.Text, p.Raw = facts.Field, squeeze(part), strings.TrimRight(part, "\n")
			s.add(p)
			p.From += strings.Count(part, "\n")
		}
	}
	return nil
}

// Cut divides a text into parts of at most so many bytes, at a line's end or a space where it can.
func Cut(text string, longest int) (parts []string) {
	for len(text) > longest {
		head := strings.ToValidUTF8(text[:longest], "")
		end := cmp.Or(strings.LastIndexByte(head, '\n')+1, strings.LastIndexByte(head, ' ')+1, len(head), longest)
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}

func (s *Sources) add(p Passage) {
	if api.CountWords(p.Text) == 0 {
		return
	}
	p.Order, p.To = len(s.Passages), p.From+strings.Count(p.Raw, "\n")
	p.Words, p.amounts = read(p.Text)
	s.Passages = append(s.Passages, &p)
	for word := range p.Words {
		s.byWord[word] = append(s.byWord[word], &p)
	}
	for _, a := range p.amounts {
		s.byValue[a.Value] = append(s.byValue[a.Value], &p)
	}
}

// With lists the passages that have a word.
func (s *Sources) With(word string) []*Passage { return s.byWord[word] }

// weight is larger for a word that few passages have.
func (s *Sources) weight(passages []*Passage) float64 {
	return math.Log(1 + float64(len(s.Passages))/float64(max(len(passages), 1)))
}

// Nearest returns at most so many passages that share words with a text, the best first.
func (s *Sources) Nearest(text string, most int) []*Passage {
	words, amounts := read(text)
	return s.nearest(words, amounts, most)
}

func (s *Sources) nearest(words map[string]bool, amounts []amount, most int) []*Passage {
	const commonest = 500 // A word that more passages have is counted in these alone, which bounds the cost.
	scores := map[*Passage]float64{}
	add := func(passages []*Passage) {
		for _, p := range passages[:min(len(passages), commonest)] {
			scores[p] += s.weight(passages)
		}
	}
	for _, word := range slices.Sorted(maps.Keys(words)) { // The order makes the sum the same in each run.
		add(s.byWord[word])
	}
	for _, a := range amounts {
		add(s.byValue[a.Value])
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b *Passage) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a.Order-b.Order) })
	return best[:min(len(best), most)]
}

// match returns the few passages that between them best cover a statement, the best first. A passage
// must bring a word of its own before its figures count, or any line with the figure would vouch for it.
func (s *Sources) match(words map[string]bool, amounts []amount) (found []*Passage) {
	const candidates, most = 30, 5
	words, amounts = maps.Clone(words), slices.Clone(amounts)
	pool, first := s.nearest(words, amounts, candidates), 0.0
	for len(found) < most {
		var best *Passage
		top := first / 6
		for _, p := range pool {
			if gain := s.gain(p, words, amounts); gain > top {
				best, top = p, gain
			}
		}
		if best == nil {
			break
		}
		found, first = append(found, best), max(first, top)
		maps.DeleteFunc(words, func(word string, _ bool) bool { return best.Words[word] })
		amounts = slices.DeleteFunc(amounts, best.has)
	}
	return found
}

func (s *Sources) gain(p *Passage, words map[string]bool, amounts []amount) (gain float64) {
	for _, word := range slices.Sorted(maps.Keys(words)) {
		if p.Words[word] {
			gain += s.weight(s.byWord[word])
		}
	}
	for _, a := range amounts {
		if gain > 0 && p.has(a) {
			gain += s.weight(s.byValue[a.Value])
		}
	}
	return gain
}

// Excerpt returns passages as notes for a model, in source order.
func Excerpt(passages []*Passage) (notes []prompt.Source) {
	passages = slices.SortedFunc(slices.Values(passages), func(a, b *Passage) int { return a.Order - b.Order })
	passages = slices.Compact(passages)
	for i, p := range passages {
		switch {
		case i == 0 || p.Path != passages[i-1].Path:
			notes = append(notes, prompt.Source{Path: p.Path, Text: p.Raw})
		case p.Paragraph == passages[i-1].Paragraph && p.Kind == facts.Sentence:
			notes[len(notes)-1].Text += " " + p.Raw
		default:
			notes[len(notes)-1].Text += "\n" + p.Raw
		}
	}
	return notes
}

// NewPassage reads a text that is no source, such as a paragraph of a document, so that [Passage.Told] can compare it.
func NewPassage(text string) *Passage {
	p := &Passage{Text: text}
	p.Words, p.amounts = read(text)
	return p
}

// Told returns the share of the passage's words, and that of its figures, which the paragraphs on its subject have.
// A passage with no figures has 1 for them.
func (p *Passage) Told(paragraphs []*Passage) (words, figures float64) {
	var related []*Passage
	said := map[string]bool{}
	for _, other := range paragraphs {
		own, theirs := wording.Shared(p.Words, other.Words), wording.Shared(other.Words, p.Words)
		if own >= 0.25 || theirs >= 0.4 || len(p.Words) == 0 {
			related = append(related, other)
			maps.Copy(said, other.Words)
		}
	}
	words = wording.Shared(p.Words, said)
	all, found := 0, 0
	for _, a := range p.amounts {
		if a.Casual() {
			continue
		}
		all++
		if slices.ContainsFunc(related, func(other *Passage) bool { return other.has(a) }) {
			found++
		}
	}
	if all == 0 {
		return words, 1
	}
	return words, float64(found) / float64(all)
}
