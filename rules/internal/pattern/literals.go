package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// longestKey is in bytes. A longer key would make the automaton slower to build than it makes the search faster.
	longestKey = 6
	// These bound how many keys one class, and one step of a sequence, may add.
	mostInClass = 12
	mostKeys    = 128
)

// A prefix is how a match may start, in folded case. It is open if it is all that has matched so far, so that it can be extended.
type prefix struct {
	text string
	open bool
}

// prefixes returns a set of prefixes such that every match starts with one.
func prefixes(re *syntax.Regexp) []prefix {
	switch re.Op {
	case syntax.OpLiteral:
		return []prefix{newPrefix(string(fold(string(re.Rune))), true)}
	case syntax.OpCharClass:
		return classPrefixes(re.Rune)
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return []prefix{{open: true}}
	case syntax.OpCapture:
		return prefixes(re.Sub[0])
	case syntax.OpConcat:
		return sequencePrefixes(re.Sub)
	case syntax.OpAlternate:
		var all []prefix
		for _, sub := range re.Sub {
			all = append(all, prefixes(sub)...)
		}
		return all
	case syntax.OpQuest:
		return append(prefixes(re.Sub[0]), prefix{open: true})
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		all := closed(prefixes(re.Sub[0]))
		if re.Op == syntax.OpStar || re.Op == syntax.OpRepeat && re.Min == 0 {
			all = append(all, prefix{open: true})
		}
		return all
	default:
		return []prefix{{}}
	}
}

func newPrefix(text string, open bool) prefix {
	return prefix{text[:min(len(text), longestKey)], open && len(text) < longestKey}
}

func closed(all []prefix) []prefix {
	for i := range all {
		all[i].open = false
	}
	return all
}

func classPrefixes(ranges []rune) (all []prefix) {
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			if p := (prefix{string(fold(string(r))), true}); !slices.Contains(all, p) {
				all = append(all, p)
			}
			if len(all) > mostInClass {
				return []prefix{{}}
			}
		}
	}
	return all
}

func sequencePrefixes(sequence []*syntax.Regexp) []prefix {
	all := []prefix{{open: true}}
	for _, re := range sequence {
		if !slices.ContainsFunc(all, func(p prefix) bool { return p.open }) {
			break
		}
		next := prefixes(re)
		if len(all) > 1 && len(next) > 1 && len(all)*len(next) > mostKeys {
			return closed(all)
		}
		var longer []prefix
		for _, p := range all {
			if !p.open {
				longer = append(longer, p)
				continue
			}
			for _, n := range next {
				longer = append(longer, newPrefix(p.text+n.text, n.open))
			}
		}
		all = longer
	}
	return all
}

// keysOf returns the texts of prefixes, less any that starts with another.
func keysOf(all []prefix) (keys []string) {
	slices.SortFunc(all, func(a, b prefix) int { return strings.Compare(a.text, b.text) })
	for _, p := range all {
		if len(keys) == 0 || !strings.HasPrefix(p.text, keys[len(keys)-1]) {
			keys = append(keys, p.text)
		}
	}
	return keys
}

// rarity estimates how seldom prose has any of some keys. Zero is too often to be worth looking for.
func rarity(keys []string) int {
	least := 4 * longestKey
	for _, key := range keys {
		score := 0
		for _, c := range []byte(key) {
			switch {
			case c == ' ':
			case 'a' <= c && c <= 'z', c == '.', c == ',':
				score++
			default:
				score += 2
			}
		}
		least = min(least, score)
	}
	return least
}

// required returns the rarest set of keys such that every match holds one.
func required(re *syntax.Regexp) []string {
	best := keysOf(prefixes(re))
	consider := func(keys []string) {
		if rarity(keys) > rarity(best) {
			best = keys
		}
	}
	switch {
	case re.Op == syntax.OpConcat:
		for i, sub := range re.Sub {
			consider(keysOf(sequencePrefixes(re.Sub[i:])))
			consider(required(sub))
		}
	case re.Op == syntax.OpAlternate:
		var all []prefix
		for _, sub := range re.Sub {
			for _, key := range required(sub) {
				all = append(all, prefix{text: key})
			}
		}
		consider(keysOf(all))
	case re.Op == syntax.OpCapture, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Min > 0:
		consider(required(re.Sub[0]))
	}
	return best
}

// An opening is the set of bytes that a match may start with.
type opening [256]bool

// add adds the bytes that a pattern may start with, and reports whether it may match nothing.
func (o *opening) add(re *syntax.Regexp) (mayBeEmpty bool) {
	switch re.Op {
	case syntax.OpLiteral:
		o.addRange(re.Rune[0], re.Rune[0])
		for r := unicode.SimpleFold(re.Rune[0]); r != re.Rune[0] && re.Flags&syntax.FoldCase != 0; r = unicode.SimpleFold(r) {
			o.addRange(r, r)
		}
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			o.addRange(re.Rune[i], re.Rune[i+1])
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		o.addRange(0, unicode.MaxRune)
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !o.add(sub) })
	default:
		mayBeEmpty = len(re.Sub) == 0 || re.Op == syntax.OpStar || re.Op == syntax.OpQuest || re.Op == syntax.OpRepeat && re.Min == 0
		for _, sub := range re.Sub {
			mayBeEmpty = o.add(sub) || mayBeEmpty
		}
	}
	return mayBeEmpty
}

func (o *opening) addRange(first, last rune) {
	for c := int(string(first)[0]); c <= int(string(last)[0]); c++ {
		o[c] = o[c] || utf8.RuneStart(byte(c))
	}
}

// rareOpening returns the opening of a pattern that starts with something seldom seen, such as a capital or a digit, or else nil.
func rareOpening(re *syntax.Regexp) *opening {
	const chinese = 0xE5 // Many Chinese characters start with this byte.
	o := new(opening)
	if o.add(re) || o['e'] || o[' '] || o[chinese] {
		return nil
	}
	return o
}

// has reports whether a pattern has any of some operators.
func has(re *syntax.Regexp, ops ...syntax.Op) bool {
	return slices.Contains(ops, re.Op) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return has(sub, ops...) })
}
