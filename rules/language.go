package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/abadojack/whatlanggo"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/internal/prose"
)

// languageCode returns the language of a tag such as zh-CN, or "" if it is none that is known.
func languageCode(tag string) string {
	code, region, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(tag, "_", "-")), "-")
	if len(code) != 2 || len(region) > len("hans-cn") || len(region) > 2 && !strings.HasPrefix(region, "han") {
		return ""
	}
	for language := range whatlanggo.Langs {
		if codeOf(language) == code {
			return code
		}
	}
	return ""
}

// codeOf returns a language's code of two letters, or else its code of three.
func codeOf(language whatlanggo.Lang) string {
	if language == whatlanggo.Pes { // The library knows only the code of Iran's Persian.
		return "fa"
	}
	return cmp.Or(language.Iso6391(), language.Iso6393())
}

func checkLanguages(tags []string) error {
	for _, tag := range tags {
		if languageCode(tag) == "" {
			return fmt.Errorf(`%q is no language that Sluice can tell; write a code of two letters, such as "en" or "zh"`, tag)
		}
	}
	return nil
}

// suits reports whether a rule applies to a page of a language. One whose language is not known is held to every rule.
func (r *Rule) suits(language string) bool {
	return language == "" || slices.ContainsFunc(r.Language, func(tag string) bool { return languageCode(tag) == language })
}

// languageOf returns a page's language, or "".
// Its text counts for more than its path, since a site's folder may hold pages that are not yet translated.
func languageOf(doc *api.Document) string {
	for _, key := range []string{"lang", "locale"} {
		if tag, _ := doc.Meta[key].(string); languageCode(tag) != "" {
			return languageCode(tag)
		}
	}
	folder := ""
	isSeparator := func(r rune) bool { return r == '/' || r == '.' }
	for part := range strings.FieldsFuncSeq(strings.TrimSuffix(doc.Path, path.Ext(doc.Path)), isSeparator) {
		if code := languageCode(part); code != "" {
			folder = code
		}
	}
	if tag, _ := doc.Meta["language"].(string); languageCode(tag) != "" { // It may also name a programming language, such as cs.
		folder = languageCode(tag)
	}
	text, _ := doc.Searchable.(*prose.Text)
	if text == nil {
		return folder
	}
	const sample = 8 << 10
	return languageOfText(text.String()[:min(len(text.String()), sample)], folder)
}

// englishWords are common in English, and are no words of its neighbours.
var englishWords = strings.Fields("the and with this that you your are from which not have has it's they their what when should would")

// countScripts counts a text's words by their script. Of the Latin ones, it also counts the [englishWords] and those with accents.
func countScripts(text string) (han, kana, other, latin, english, accented int) {
	for _, word := range api.Words(text) {
		first := []rune(word[:min(len(word), 4)])[0]
		switch {
		case unicode.Is(unicode.Han, first):
			han++
		case api.Unspaced(first):
			kana++
		case unicode.Is(unicode.Latin, first):
			if latin++; slices.ContainsFunc(englishWords, func(common string) bool { return strings.EqualFold(common, word) }) {
				english++
			} else if strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
				accented++
			}
		case unicode.IsLetter(first):
			other++
		}
	}
	return han, kana, other, latin, english, accented
}

// languageOfText returns otherwise if the text does not tell.
func languageOfText(text, otherwise string) string {
	const fewestWords = 8 // The library guesses wildly at fewer.
	han, kana, other, latin, english, accented := countScripts(text)
	all := han + kana + latin + other
	switch { // A page in another script has many English names, so a small share of its own decides.
	case all >= fewestWords && 2*latin > all && 12*english > latin:
		return "en"
	case (10*kana > han || otherwise == "ja" && han < 10*fewestWords) && 3*(han+kana) > all:
		return "ja"
	case 3*han > all:
		return "zh"
	case 4*other > all:
		own := strings.FieldsFunc(text, func(r rune) bool { return unicode.Is(unicode.Latin, r) })
		return codeOf(whatlanggo.DetectLang(strings.Join(own, "")))
	case english > accented && all < 5*fewestWords:
		return ""
	case all < fewestWords:
		return otherwise
	}
	guess := whatlanggo.Detect(text)
	if isLong := all >= 5*fewestWords; guess.IsReliable() && (isLong && (otherwise != "" || 30*english < all) || accented > english) {
		return codeOf(guess.Lang)
	}
	return otherwise
}
