package pattern

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

const (
	longestPattern = 64 << 10
	// Trying a pattern at each of many places could take quadratic time, so past this many it searches the rest of the block at once.
	mostTries = 16
)

// ErrBackspace refuses a pattern that has a backspace, since its writer meant a word boundary.
var ErrBackspace = errors.New("in quotes \\b is a backspace, not a word boundary; put the pattern in backquotes: `\\bword\\b`")

// A pattern is one regular expression. Most never meet a candidate, so each form of it is compiled on first use.
type pattern struct {
	translation
	options Options
	groups  int
	// Every match holds one of the keys, or starts with one if atStart is set. With no keys, all the text is searched.
	keys    []string
	atStart bool
	opening *opening // It is nil unless few places can start a match.
	// isLinear says that Go's engine takes it, and looksBack that what comes before a match matters to that engine.
	isLinear, looksBack, isLiteral, hasBoundary bool

	forms        [8]atomic.Pointer[regexp.Regexp]
	backtrackers [2]atomic.Pointer[regexp2.Regexp]
}

func compile(source string, options Options) (*pattern, error) {
	switch {
	case source == "":
		return nil, errors.New("a pattern is empty; remove it")
	case len(source) > longestPattern:
		return nil, fmt.Errorf("a pattern is longer than the limit of %d KiB; split it into a list", longestPattern>>10)
	case strings.Contains(source, "\b"):
		return nil, ErrBackspace
	}
	p := &pattern{translation: translate(source), options: options}
	tree, err := syntax.Parse(p.flags()+p.linear, syntax.Perl)
	p.isLinear = err == nil
	if p.isLinear {
		p.groups = tree.MaxCap()
	} else {
		// The pattern is tried alone too, since a stray bracket would pair with the brackets that are put around it.
		_, alone := regexp2.Compile(p.backtracking, regexp2.RE2)
		re, wrapped := p.backtracker(false)
		if wrong, ok := errors.AsType[*syntax.Error](err); ok && (alone != nil || wrapped != nil) {
			return nil, fmt.Errorf("the pattern `%s` is not valid: %s; put a backslash before a mark that stands for itself", source, wrong.Code)
		}
		p.groups = len(re.GetGroupNumbers()) - 1
		tree, err = syntax.Parse(p.flags()+p.outline, syntax.Perl)
	}
	if err == nil {
		p.analyze(tree)
	}
	return p, nil
}

func (p *pattern) flags() string {
	if p.options.MatchCase {
		return "(?m)"
	}
	return "(?im)"
}

func (p *pattern) analyze(tree *syntax.Regexp) {
	const rareEnough = 2
	p.isLiteral = p.isLinear && tree.Op == syntax.OpLiteral
	p.hasBoundary = has(tree, syntax.OpWordBoundary, syntax.OpNoWordBoundary)
	p.looksBack = p.hasBoundary || has(tree, syntax.OpBeginLine, syntax.OpBeginText)
	p.opening = rareOpening(tree)
	starts := keysOf(prefixes(tree))
	// Even one letter is rare enough where it must start a word.
	if n := rarity(starts); p.isLinear && (n >= rareEnough || n > 0 && p.isLiteral) {
		p.keys, p.atStart = starts, true
	} else if keys := required(tree); rarity(keys) > 0 {
		p.keys = keys
	}
}

// A form is one way to run a pattern on Go's engine, which cannot start inside a text or look around.
type form int

const (
	anchored  form = 1 << iota // The match starts where the search does.
	inside                     // The text starts one character early, for ^ and \b to see.
	wordEnded                  // No letter follows the match.
)

func (p *pattern) form(f form) (*regexp.Regexp, error) {
	if re := p.forms[f].Load(); re != nil {
		return re, nil
	}
	source := p.flags()
	if f&anchored != 0 {
		source += `\A`
	}
	if f&inside != 0 {
		source += `(?s:.)`
	}
	source += "(" + p.linear + ")"
	if f&wordEnded != 0 {
		source += `(?:\z|` + notWord + ")"
	}
	re, err := regexp.Compile(source)
	p.forms[f].Store(re)
	return re, err
}

func (p *pattern) backtracker(endsWord bool) (*regexp2.Regexp, error) {
	slot, source := &p.backtrackers[0], p.flags()+"(?:"+p.backtracking+")"
	if endsWord {
		slot, source = &p.backtrackers[1], source+"(?!"+word+")"
	}
	if re := slot.Load(); re != nil {
		return re, nil
	}
	re, err := regexp2.Compile(source, regexp2.RE2)
	if err == nil && p.options.Timeout > 0 {
		re.MatchTimeout = p.options.Timeout
	}
	slot.Store(re)
	return re, err
}

// A subject is one block of text being searched.
type subject struct {
	ctx  context.Context //nolint:containedctx // It lasts for one search.
	text string
	// These are worked out when first needed. The offsets are where each rune starts, and then where the text ends.
	runes            []rune
	offsets          []int
	checked, accents bool
}

func (s *subject) hasAccents() bool {
	if !s.checked {
		s.checked, s.accents = true, hasAccents(s.text)
	}
	return s.accents
}

// backtracks reports whether regexp2 is to search a subject. Go's \b is right wherever there are no accents.
func (p *pattern) backtracks(s *subject) bool {
	if p.isLinear && p.hasBoundary && s.hasAccents() {
		_, err := p.backtracker(false)
		return err == nil
	}
	return !p.isLinear
}

// next returns the offsets of the first match from an offset on, and of its groups. With anchored, the match must start there.
// It returns nil if there is none, and the match may be empty or cut a word.
func (p *pattern) next(s *subject, from int, f form) ([]int, error) {
	if p.backtracks(s) {
		m, err := p.backtrack(s, from, f&wordEnded != 0)
		if m == nil || f&anchored != 0 && m[0] != from {
			return nil, err
		}
		return m, nil
	}
	if p.looksBack && from > 0 {
		_, size := utf8.DecodeLastRuneInString(s.text[:from])
		from, f = from-size, f|inside
	}
	re, err := p.form(f)
	if err != nil {
		return nil, err
	}
	const quick = 64 << 20 // A search needs no deadline if the text's length times the pattern's is under this.
	var m []int
	if rest := s.text[from:]; len(rest)*len(p.linear) <= quick {
		m = re.FindStringSubmatchIndex(rest)
	} else {
		m = re.FindReaderSubmatchIndex(Reader(s.ctx, rest))
	}
	for i := range m {
		if m[i] >= 0 {
			m[i] += from
		}
	}
	return m[min(2, len(m)):], s.ctx.Err()
}

// Reader returns a reader of a text that ends early if ctx does. It is the only way to interrupt Go's engine.
func Reader(ctx context.Context, text string) io.RuneReader {
	return interruptible{strings.NewReader(text), ctx.Err}
}

type interruptible struct {
	io.RuneReader
	err func() error
}

func (r interruptible) ReadRune() (rune, int, error) {
	if err := r.err(); err != nil {
		return 0, 0, err
	}
	return r.RuneReader.ReadRune()
}

func (p *pattern) backtrack(s *subject, from int, endsWord bool) ([]int, error) {
	if s.runes == nil {
		for at, r := range s.text {
			s.runes, s.offsets = append(s.runes, r), append(s.offsets, at)
		}
		s.offsets = append(s.offsets, len(s.text))
	}
	re, err := p.backtracker(endsWord)
	if err != nil {
		return nil, err
	}
	start, _ := slices.BinarySearch(s.offsets, from)
	found, err := re.FindRunesMatchStartingAt(s.runes, start)
	if err != nil { // Its only error is the timeout, with a message that quotes the whole text.
		return nil, context.DeadlineExceeded
	} else if found == nil {
		return nil, s.ctx.Err()
	}
	var m []int
	for _, group := range found.Groups() {
		if len(group.Captures) == 0 {
			m = append(m, -1, -1)
		} else {
			m = append(m, s.offsets[group.Index], s.offsets[group.Index+group.Length])
		}
	}
	return m, s.ctx.Err()
}

// wholeWords returns a match, or nil if it is empty or cuts a word. A match that ends inside a word is tried again,
// since the pattern may match there in another way.
func (p *pattern) wholeWords(s *subject, m []int) (_ []int, err error) {
	if len(m) == 0 || p.cutsWord(s, m[0]) {
		return nil, nil
	}
	if p.cutsWord(s, m[1]) && !p.isLiteral {
		m, err = p.next(s, m[0], anchored|wordEnded)
	}
	if len(m) == 0 || m[0] == m[1] || p.cutsWord(s, m[1]) {
		return nil, err
	}
	return m, err
}

// scan calls found for each match. Starts, unless it is nil, has in order the only offsets at which one may start.
func (p *pattern) scan(s *subject, starts []int, found func([]int)) error {
	for from, tries := p.nextStart(s, starts, 0), 0; from < len(s.text); tries++ {
		var f form
		if (starts != nil || p.opening != nil) && (tries < mostTries || p.isLiteral) && !p.backtracks(s) {
			f = anchored
		}
		first, err := p.next(s, from, f)
		if err != nil || len(first) == 0 && f != anchored {
			return err
		}
		switch m, err := p.wholeWords(s, first); {
		case err != nil:
			return err
		case m != nil:
			found(m)
			from = m[1]
		case len(first) > 0:
			from = first[0] + 1
		default:
			from++
		}
		from = p.nextStart(s, starts, from)
	}
	return nil
}

// nextStart returns the first offset, from an offset on, at which a match may start. With none it returns the text's length.
func (p *pattern) nextStart(s *subject, starts []int, at int) int {
	if i, _ := slices.BinarySearch(starts, at); i < len(starts) {
		return starts[i]
	}
	for ; starts == nil && at < len(s.text); at++ {
		if c := s.text[at]; (p.opening == nil || p.opening[c]) && utf8.RuneStart(c) && !p.cutsWord(s, at) {
			return at
		}
	}
	return len(s.text)
}

func (p *pattern) cutsWord(s *subject, at int) bool { return !p.options.InWords && InWord(s.text, at) }
