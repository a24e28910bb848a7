package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

var readability = sdk.Checker{
	Name:        "readability",
	Description: "Sentences and paragraphs are short enough to follow",
	Facts:       []string{"sentences", "paragraphs"},
	Params: `{"type":"object","additionalProperties":false,"properties":{
		"max_sentence_words":{"type":"integer","minimum":1,"default":50,
			"description":"The longest sentence; two Chinese characters count as one word"},
		"max_paragraph_words":{"type":"integer","minimum":1,"default":200,"description":"The longest paragraph, counted likewise"},
		"max_clause_characters":{"type":"integer","minimum":1,"default":50,"description":"The most Chinese characters without punctuation"},
		"max_grade":{"type":"number","default":14,
			"description":"The highest Flesch-Kincaid grade, for English text of 100 words or more"}}}`,
	Check: eachDocument(readabilityArgs{Sentence: 50, Paragraph: 200, Clause: 50, Grade: 14}, checkReadability),
}

type readabilityArgs struct {
	Sentence  int     `json:"max_sentence_words"`
	Paragraph int     `json:"max_paragraph_words"`
	Clause    int     `json:"max_clause_characters"`
	Grade     float64 `json:"max_grade"`
}

func checkReadability(pass *sdk.Pass, doc *sdk.Document, args readabilityArgs) ([]sdk.Finding, error) {
	findings := slices.Concat(
		tooLong(doc.Paragraphs, "paragraph", args.Paragraph, "Split it where the subject turns"),
		tooLong(doc.Sentences, "sentence", args.Sentence, "Split it into shorter sentences"),
		unpunctuated(doc.Sentences, args.Clause))
	if grade, hardest, ok := gradeOf(doc.Sentences); ok {
		f := sdk.Finding{Path: doc.Path, Actual: fmt.Sprintf("%.1f", grade), Expected: fmt.Sprint("at most ", args.Grade)}
		f.Message = "the reading grade is " + f.Actual
		if grade <= args.Grade {
			pass.Evidence = append(pass.Evidence, f)
		} else {
			f.Message += fmt.Sprintf(", above %v; the hardest sentence is %s", args.Grade, excerpt(hardest.Text))
			f.Suggestion = "Use shorter sentences and plainer words"
			findings = append(findings, at(hardest, f))
		}
	}
	slices.SortStableFunc(findings, byPlace)
	return findings, nil
}

func tooLong(spans []sdk.Span, noun string, limit int, advice string) (findings []sdk.Finding) {
	for _, span := range spans {
		words, characters := 0, 0
		for _, word := range api.Words(span.Text) {
			if api.Unspaced(wording.FirstRune(word)) {
				characters++
			} else {
				words++
			}
		}
		weight := words*wordWeight + characters
		if weight <= limit*wordWeight {
			continue
		}
		length, most, unit := (weight+1)/wordWeight, limit, "words"
		if characters > words {
			length, most, unit = weight, limit*wordWeight, "characters"
		}
		findings = append(findings, at(span, sdk.Finding{
			Message: fmt.Sprintf("the %s %s runs to %d %s, past %d", noun, excerpt(span.Text), length, unit, most),
			Actual:  fmt.Sprint(length), Expected: fmt.Sprint("at most ", most), Suggestion: advice,
		}))
	}
	return findings
}

// unpunctuated finds Chinese that runs on with no punctuation.
func unpunctuated(sentences []sdk.Span, limit int) (findings []sdk.Finding) {
	for _, sentence := range sentences {
		run, longest := 0, 0
		for _, r := range sentence.Text {
			if api.Unspaced(r) {
				run++
			} else if unicode.IsPunct(r) {
				run = 0
			}
			longest = max(longest, run)
		}
		if longest > limit {
			findings = append(findings, at(sentence, sdk.Finding{
				Message: fmt.Sprintf("the sentence %s has %d characters with no punctuation, past %d", excerpt(sentence.Text), longest, limit),
				Actual:  fmt.Sprint(longest), Expected: fmt.Sprint("at most ", limit), Suggestion: "Break it up with a comma or a full stop",
			}))
		}
	}
	return findings
}

// gradeOf is the Flesch-Kincaid grade of the English sentences, if there are enough to tell.
func gradeOf(sentences []sdk.Span) (grade float64, hardest sdk.Span, ok bool) {
	var count, words, syllables, most, others, englishWords int
	for _, sentence := range sentences {
		w, s, foreign := 0, 0, false
		for _, word := range api.Words(sentence.Text) {
			w, s, foreign = w+1, s+syllablesOf(word), foreign || wording.FirstRune(word) > unicode.MaxLatin1
			if slices.Contains([]string{"the", "and", "of", "to", "is", "that", "with", "you", "it"}, word) {
				englishWords++
			}
		}
		if foreign || w == 0 {
			others += w
			continue
		}
		count, words, syllables = count+1, words+w, syllables+s
		if s > most {
			most, hardest = s, sentence
		}
	}
	if words < max(100, others) || englishWords < words/20 { // The formula fits no other language.
		return 0, hardest, false
	}
	return 0.39*float64(words)/float64(count) + 11.8*float64(syllables)/float64(words) - 15.59, hardest, true
}

// syllablesOf counts groups of vowels, less a silent ending.
func syllablesOf(word string) int {
	word = strings.ToLower(word)
	count, inVowels := 0, false
	for _, r := range word {
		vowel := strings.ContainsRune("aeiouy", r)
		if vowel && !inVowels {
			count++
		}
		inVowels = vowel
	}
	// Each ending is silent, except after these letters.
	for _, e := range [...]struct{ ending, sounded string }{{"e", "aeiouyl"}, {"ed", "aeiouytd"}, {"es", "aeiouylscxzgh"}} {
		if stem, ok := strings.CutSuffix(word, e.ending); ok && !strings.ContainsRune(e.sounded, wording.LastRune(stem)) {
			count--
		}
	}
	return max(count, 1)
}
