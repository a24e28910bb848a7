package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

var terms = sdk.Checker{
	Name:        "terms",
	Description: "The prose uses the preferred wording",
	Facts:       []string{"raw", "prose"},
	Params: `{"type":"object","additionalProperties":false,"minProperties":1,"properties":{
		"prefer":{"type":"object","additionalProperties":{"type":"string"},"description":"Each term to replace, and what to write instead"},
		"avoid":{"type":"array","items":{"type":"string"},"description":"Terms that have no one replacement"},
		"allow":{"type":"array","items":{"type":"string"},"description":"Phrases inside which a term may stand"},
		"match_case":{"type":"boolean","default":false,"description":"Whether a term matches only in the letter case given"}}}`,
	Check: eachDocument(termsArgs{}, checkTerms),
}

type termsArgs struct {
	Prefer    map[string]string `json:"prefer"`
	Avoid     []string          `json:"avoid"`
	Allow     []string          `json:"allow"`
	MatchCase bool              `json:"match_case"`
}

// An occurrence is a term at prose[from:to].
type occurrence struct {
	term     string
	from, to int
}

func checkTerms(_ *sdk.Pass, doc *sdk.Document, args termsArgs) (findings []sdk.Finding, err error) {
	if len(args.Prefer)+len(args.Avoid) == 0 {
		return nil, errors.New("no terms are given; set prefer or avoid in the rule's args")
	}
	p := newPage(doc.Raw)
	prose := p.prose(doc.Prose)
	folded := lower(prose)
	right := make([]bool, len(prose)) // "JS" is right inside "Node.js", if that is what it should be.
	for _, phrase := range args.Allow {
		mark(right, occurrences(folded, lower(phrase)))
	}
	for _, better := range args.Prefer {
		mark(right, occurrences(prose, better))
	}
	var found []occurrence
	for _, term := range slices.Concat(slices.Sorted(maps.Keys(args.Prefer)), args.Avoid) {
		text, sought := folded, lower(term)
		if args.MatchCase {
			text, sought = prose, term
		}
		for _, o := range occurrences(text, sought) {
			if slices.Contains(right[o.from:o.to], false) {
				found = append(found, occurrence{term, o.from, o.to})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b occurrence) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	end := 0
	for _, o := range found {
		if better, ok := args.Prefer[o.term]; o.from >= end {
			if f := termFinding(p.span(o.from, o.to), better, ok); f.Expected != f.Actual {
				findings, end = append(findings, f), o.to
			}
		}
	}
	return findings, nil
}

func mark(set []bool, places []occurrence) {
	for _, o := range places {
		for i := o.from; i < o.to; i++ {
			set[i] = true
		}
	}
}

func termFinding(written sdk.Span, better string, replaceable bool) sdk.Finding {
	f := at(written, sdk.Finding{Message: "avoid " + excerpt(written.Text), Actual: written.Text, Suggestion: "Say it another way"})
	if !replaceable {
		return f
	}
	keepsCapital := unicode.IsUpper(wording.FirstRune(written.Text)) && better == lower(better) && !strings.EqualFold(better, written.Text)
	if first, size := utf8.DecodeRuneInString(better); size > 0 && keepsCapital {
		better = string(unicode.ToUpper(first)) + better[size:]
		if letters := written.Text; len(letters) > 1 && letters == strings.ToUpper(letters) { // It is a sentence in capitals, or an abbreviation.
			better, f.Unsafe = strings.ToUpper(better), true
		}
	}
	f.Expected, f.Replacement, f.Suggestion = better, &better, "Remove it"
	if better != "" {
		f.Message, f.Suggestion = fmt.Sprintf("write %q, not %s", better, excerpt(written.Text)), fmt.Sprintf("Replace it with %q", better)
	}
	return f
}

// occurrences finds a term as whole words. A line may end where it has a space, or between Chinese characters.
func occurrences(text, term string) (found []occurrence) {
	term = strings.Join(strings.Fields(term), " ")
	opening, _, _ := strings.Cut(term, " ")
	if i := strings.IndexFunc(opening, api.Unspaced); i >= 0 {
		opening = opening[:i+utf8.RuneLen(wording.FirstRune(opening[i:]))]
	}
	for from := 0; term != ""; from++ {
		n := strings.Index(text[from:], opening)
		if n < 0 {
			break
		}
		from += n
		if length := matchLength(text[from:], term); length > 0 && standsAlone(text, from, from+length) {
			found = append(found, occurrence{term, from, from + length})
		}
	}
	return found
}

// matchLength is how much of the start of text spells term, or 0.
func matchLength(text, term string) int {
	rest := text
	for _, r := range term {
		trimmed := strings.TrimLeft(rest, " \n")
		breaks := strings.Count(rest[:len(rest)-len(trimmed)], "\n")
		if r == ' ' && trimmed != rest && breaks <= 1 {
			rest = trimmed
			continue
		}
		if api.Unspaced(r) && breaks == 1 {
			rest = trimmed
		}
		if !strings.HasPrefix(rest, string(r)) {
			return 0
		}
		rest = rest[utf8.RuneLen(r):]
	}
	return len(text) - len(rest)
}

// standsAlone is false for part of a word, or of a name such as github.com.
func standsAlone(text string, from, to int) bool {
	before, after := strings.TrimSuffix(text[:from], "."), strings.TrimPrefix(text[to:], ".")
	startsMidWord := wording.InWord(wording.FirstRune(text[from:])) && wording.InWord(wording.LastRune(before))
	endsMidWord := wording.InWord(wording.LastRune(text[:to])) && wording.InWord(wording.FirstRune(after))
	return !startsMidWord && !endsMidWord
}
