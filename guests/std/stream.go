package main

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/api"
)

// Lengths are in half words, so that one threshold serves every script: an
// English word weighs 2, and a Chinese character, which says about half as much, 1.
const wordWeight = 2

// A token is one word of a document.
type token struct {
	hash       uint64 // The hash ignores case.
	weight     int32
	paragraph  int32
	start, end int32 // These are offsets in its paragraph.
}

// A stream is the words of a document's paragraphs, in order.
type stream struct {
	paragraphs []sdk.Span
	tokens     []token
	weight     int
}

const hashPrime = 1099511628211

func newStream(paragraphs []sdk.Span) *stream {
	size := 0
	for _, p := range paragraphs {
		size += len(p.Text)
	}
	s := &stream{paragraphs: paragraphs, tokens: make([]token, 0, size/3)}
	for i, p := range paragraphs {
		for at := 0; at < len(p.Text); {
			at = s.addChinese(i, at)
			at = s.addOthers(i, at)
		}
	}
	return s
}

// common returns the common Chinese character at an offset, or 0. Most of a Chinese text is these, and they need no tables.
func common(text string, at int) rune {
	if at+2 >= len(text) || text[at] < 0xE4 || text[at] > 0xE9 {
		return 0
	}
	if r := rune(text[at]&0xF)<<12 | rune(text[at+1]&0x3F)<<6 | rune(text[at+2]&0x3F); r >= 0x4E00 {
		return r
	}
	return 0
}

// addChinese adds the common Chinese characters from an offset in a paragraph on, and returns where they end.
func (s *stream) addChinese(paragraph, at int) int {
	text := s.paragraphs[paragraph].Text
	for r := common(text, at); r != 0; r = common(text, at) {
		s.tokens = append(s.tokens, token{uint64(r) * hashPrime, 1, int32(paragraph), int32(at), int32(at + 3)})
		s.weight, at = s.weight+1, at+3
	}
	return at
}

// addOthers adds the words up to the next common Chinese character, and returns where that is.
func (s *stream) addOthers(paragraph, from int) int {
	text, to := s.paragraphs[paragraph].Text, from
	for to < len(text) && (text[to] < 0xE4 || common(text, to) == 0) {
		to++
	}
	switch text[from:to] {
	case "", "，", "。", "、", "：": // These are most of the gaps in Chinese.
		return to
	}
	for at, word := range api.Words(text[from:to]) {
		t := token{hash: 1, weight: wordWeight, paragraph: int32(paragraph), start: int32(from + at), end: int32(from + at + len(word))}
		if first, _ := utf8.DecodeRuneInString(word); api.Unspaced(first) {
			t.hash, t.weight = uint64(first)*hashPrime, 1
		} else {
			for _, r := range word {
				if r >= utf8.RuneSelf { // A call costs a guest more than all the rest.
					r = unicode.ToLower(r)
				} else if 'A' <= r && r <= 'Z' {
					r += 'a' - 'A'
				}
				t.hash = (t.hash ^ uint64(r)) * hashPrime
			}
		}
		s.tokens, s.weight = append(s.tokens, t), s.weight+int(t.weight)
	}
	return to
}

// A window is tokens[from:to], with a hash of their words.
type window struct {
	from, to int
	hash     uint64
}

// windows yields, for each token, the shortest run ending there that is so many words long.
func (s *stream) windows(words int) iter.Seq[window] {
	return func(yield func(window) bool) {
		powers := make([]uint64, words*wordWeight+2)
		powers[0] = 1
		for i := 1; i < len(powers); i++ {
			powers[i] = powers[i-1] * hashPrime
		}
		var w window
		weight := 0
		for _, t := range s.tokens {
			w.to, w.hash, weight = w.to+1, w.hash*hashPrime+mix(t.hash), weight+int(t.weight)
			for first := s.tokens[w.from]; weight-int(first.weight) >= words*wordWeight; first = s.tokens[w.from] {
				w.hash -= mix(first.hash) * powers[w.to-w.from-1]
				w.from, weight = w.from+1, weight-int(first.weight)
			}
			if weight >= words*wordWeight && !yield(w) {
				return
			}
		}
	}
}

func mix(hash uint64) uint64 { return (hash ^ hash>>29) * 0xbf58476d1ce4e5b9 }

// text is tokens[from:to] as written, as far as their first paragraph goes.
func (s *stream) text(from, to int) string {
	first, last := s.tokens[from], s.tokens[to-1]
	text := s.paragraphs[first.paragraph].Text
	if last.paragraph != first.paragraph {
		return text[first.start:]
	}
	return text[first.start:last.end]
}

func weigh(tokens []token) (weight int) {
	for _, t := range tokens {
		weight += int(t.weight)
	}
	return weight
}

// runsOn reports that nothing, such as code or a heading, seems to stand between a token and the one before.
func (s *stream) runsOn(i int) bool {
	return s.paragraphs[s.tokens[i].paragraph].Line-s.paragraphs[s.tokens[i-1].paragraph].Line <= 3
}
