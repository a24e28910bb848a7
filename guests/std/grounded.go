package main

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/figure"
)

var grounded = sdk.Checker{
	Name:        "grounded",
	Description: "Every quotation, figure, code name and flag occurs in the sources",
	Facts:       []string{"raw", "prose", "code_spans", "code_blocks"},
	Params: `{"type":"object","additionalProperties":false,"properties":{
		"kinds":{"type":"array","minItems":1,"items":{"enum":["quotations","figures","code","flags"]},"description":"What to look up; the default is all"},
		"allow":{"type":"array","items":{"type":"string"},"description":"Text that needs no source"}}}`,
	Check: checkGrounded,
}

type groundedArgs struct {
	Kinds []string `json:"kinds"`
	Allow []string `json:"allow"`
}

const mostEvidence = 100 // This limit is for each document.

var errNoSources = errors.New("there are no sources; name them with the rule's context, or the stage's references")

func checkGrounded(pass *sdk.Pass) ([]sdk.Finding, error) {
	if len(pass.Context) == 0 {
		return nil, errNoSources
	}
	return eachDocument(groundedArgs{}, func(pass *sdk.Pass, doc *sdk.Document, args groundedArgs) ([]sdk.Finding, error) {
		allowed := &sdk.Document{Path: "the rule's allow list", Raw: strings.Join(args.Allow, "\n")}
		g := &grounding{page: newPage(doc.Raw), sources: indexSources(append(slices.Clip(pass.Context), allowed))}
		wants := func(kind string) bool { return args.Kinds == nil || slices.Contains(args.Kinds, kind) }
		prose := g.page.prose(doc.Prose)
		if wants("quotations") {
			g.quotations(prose)
		}
		if wants("figures") {
			g.figures(prose)
		}
		g.names(doc, prose, wants("code"), wants("flags"))
		slices.SortStableFunc(g.findings, byPlace)
		slices.SortStableFunc(g.evidence, byPlace)
		for _, e := range g.evidence[:min(len(g.evidence), mostEvidence)] {
			e.Path = doc.Path
			pass.Evidence = append(pass.Evidence, e)
		}
		return g.findings, nil
	})(pass)
}

// A grounding looks one document's particulars up.
type grounding struct {
	page               *page
	sources            *sources
	findings, evidence []sdk.Finding
}

// note records where a particular was found; an empty place means nowhere.
func (g *grounding) note(noun string, what sdk.Span, place, advice string) {
	f := at(what, sdk.Finding{Actual: what.Text})
	shown := excerpt(strings.Join(strings.Fields(what.Text), " "))
	if place != "" {
		f.Message = fmt.Sprintf("the %s %s is in %s", noun, shown, place)
		g.evidence = append(g.evidence, f)
		return
	}
	f.Message, f.Expected, f.Suggestion = fmt.Sprintf("the %s %s is not in the sources", noun, shown), "what the sources say", advice
	g.findings = append(g.findings, f)
}

// quotations passes over a word or two in quotes, which is a label and not a quotation.
func (g *grounding) quotations(prose string) {
	const shortest, longest = 3 * wordWeight, 4000
	const openers, closers = "“「『«\"", "”」』»\""
	for from := 0; ; {
		n := strings.IndexAny(prose[from:], openers)
		if n < 0 {
			return
		}
		opener := firstRune(prose[from+n:])
		afterDigit := isDigit(lastRune(prose[:from+n])) // After a digit, the mark stands for inches.
		from += n + utf8.RuneLen(opener)
		paragraph, _, _ := strings.Cut(prose[from:min(from+longest, len(prose))], "\n\n")
		quoted, _, closed := strings.Cut(paragraph, string(firstRune(closers[strings.IndexRune(openers, opener):])))
		if !closed || afterDigit && opener == '"' {
			continue
		}
		if newStream([]sdk.Span{{Text: quoted}}).weight >= shortest {
			g.note("quotation", g.page.span(from, from+len(quoted)), g.sources.quotation(quoted), "Quote the source exactly, or drop the quotation marks")
		}
		from += len(quoted) + utf8.RuneLen(opener)
	}
}

func (g *grounding) figures(prose string) {
	text := lower(prose)
	for f := range figure.All(prose) {
		if f.Casual() || g.isNumbering(text, f) {
			continue
		}
		advice := "Use the source's figure, or remove it"
		if others := g.sources.written[f.Unit]; len(others) > 0 && f.Unit != "" {
			advice += "; the sources have " + strings.Join(others, ", ")
		}
		g.note("figure", g.page.span(f.Start, f.End), g.sources.figure(f), advice)
	}
}

// isNumbering reports the 2.1 that opens a heading, or the 3 of "step 3".
func (g *grounding) isNumbering(text string, f figure.Figure) bool {
	if f.Unit != "" {
		return false
	}
	before := strings.TrimRight(g.page.raw[:f.Start], " *")
	if rest := strings.TrimRight(before, "#"); rest != before && (rest == "" || rest[len(rest)-1] == '\n') {
		return len(f.Value) != 4 || strings.Contains(f.Value, ".") // A year is a fact, though.
	}
	before = strings.TrimSuffix(text[:f.Start], " ")
	return slices.ContainsFunc([]string{"step", "figure", "table", "section", "chapter", "part", "example", "第", "步骤", "图"}, func(label string) bool {
		rest, ok := strings.CutSuffix(before, label)
		return ok && !inWord(lastRune(rest))
	})
}

// names looks up all names in inline code, those in prose that only code could have, and the flags in blocks.
func (g *grounding) names(doc *sdk.Document, prose string, code, flags bool) {
	look := func(text string, from int, isCode func(string) bool) {
		for at, name := range names(text) {
			place := g.sources.name(name)
			if isFlag := name[0] == '-'; isFlag && flags {
				g.note("flag", g.page.span(from+at, from+at+len(name)), place, "Use a flag that the sources have, or remove it")
			} else if !isFlag && code && isCode(name) {
				g.note("name", g.page.span(from+at, from+at+len(name)), place, "Spell it as the sources do, or remove it")
			}
		}
	}
	look(prose, 0, func(name string) bool { return strings.Contains(strings.Trim(name, "_"), "_") })
	for _, span := range doc.CodeSpans {
		from := g.page.offsetOf(span.Line, span.Column)
		fence := g.page.raw[from : len(g.page.raw)-len(strings.TrimLeft(g.page.raw[from:], "`"))]
		text, _, _ := strings.Cut(g.page.raw[from+len(fence):], fence)
		look(text, from+len(fence), func(string) bool { return true })
	}
	for _, block := range doc.CodeBlocks {
		first := block.Line
		if block.Fenced {
			first++
		}
		if from := g.page.offsetOf(first, 1); first <= len(g.page.starts) && block.Text != "" {
			to := len(g.page.raw)
			if after := first + strings.Count(block.Text, "\n"); after < len(g.page.starts) {
				to = g.page.starts[after]
			}
			look(g.page.raw[from:to], from, func(string) bool { return false })
		}
	}
}

// names yields each identifier and flag, with its offset.
func names(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for from := 0; from < len(text); {
			rest := text[from:]
			bare := strings.TrimLeft(rest, "-")
			dashes := len(rest) - len(bare)
			isFlag := dashes > 0 && dashes <= 2 && strings.ContainsRune(" \n\t`([|'\"=，、（\ufffd", lastRune(text[:from])) || dashes == 2 && api.Unspaced(lastRune(text[:from]))
			if dashes > 0 && !isFlag {
				from += dashes
				continue
			}
			length := len(bare) - len(strings.TrimLeftFunc(bare, func(r rune) bool { return inWord(r) || r == '-' && isFlag }))
			if name := strings.TrimRight(rest[:dashes+length], "-"); length > 0 && !isDigit(firstRune(bare)) && !yield(from, name) {
				return
			}
			_, size := utf8.DecodeRuneInString(rest)
			from += max(dashes+length, size)
		}
	}
}
