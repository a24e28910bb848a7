package grounding

import (
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

type language int

const (
	english language = iota
	chinese
	// another stands for every other language. Its words are compared, but not its names or its grammar.
	another
)

var (
	englishGrammar = set("the and of is are to with for that will")
	otherGrammar   = set("le la les des du de et est der die das und ist el los las que del il di che een het van não uma")
)

// languageOf tells English from other languages. It passes over Chinese, which is decided for each sentence.
func languageOf(text string) language {
	const sample = 20_000 // This counts bytes.
	lead := 0
	for _, word := range api.Words(strings.ToLower(text[:min(len(text), sample)])) {
		switch r := wording.FirstRune(word); {
		case englishGrammar(word):
			lead += 2
		case otherGrammar(word), r > 0x36f && !api.Unspaced(r) && len(word) > 4:
			lead--
		}
	}
	if lead < 0 {
		return another
	}
	return english
}

// of returns the language of a sentence in a file.
func (file language) of(sentence string) language {
	if wording.IsChinese(sentence) {
		return chinese
	}
	return file
}

// useLanguage reports whether at least a fifth of the passages are in a language.
func (s *Sources) useLanguage(l language) bool { return 5*s.languages[l] >= len(s.Passages) }

// IsChinese reports whether the sources are mostly in Chinese.
func (s *Sources) IsChinese() bool { return 2*s.languages[chinese] > len(s.Passages) }
