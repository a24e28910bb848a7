package ask

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// longestUnit is in bytes. A longer sentence or line is read in parts.
const longestUnit = 900

// A unit is a piece of a document that is short enough to quote. Code comes a line to a unit.
type unit struct {
	facts.Piece
	path string
}

// unitsOf covers every word of a document, in order.
func unitsOf(path, raw string) (units []unit, err error) {
	raw = facts.UnixLines(raw)
	pieces, err := facts.Pieces(path, raw, false)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, piece := range pieces {
		u := unit{piece, path}
		lines := []string{piece.Text}
		if piece.Kind == facts.Code || piece.Text == "" {
			u.Kind, lines = facts.Code, strings.Split(raw[piece.Start:piece.End], "\n")
		}
		for _, line := range lines {
			for _, part := range wording.Cut(line, longestUnit) {
				u.Text = strings.TrimSpace(part)
				if api.CountWords(part) > 0 {
					units = append(units, u)
				}
			}
			u.Line++
		}
	}
	return units, nil
}

// find returns the unit that a quotation is all or most of, by whole words and whatever its case and punctuation.
// Its error does not repeat a false quotation, so that no report can show it.
func find(units []unit, quotation string) (*unit, error) {
	bare := func(text string) string {
		words := []string{""}
		for _, word := range api.Words(strings.ToLower(text)) {
			words = append(words, word)
		}
		return strings.Join(words, " ") + " "
	}
	sought := bare(quotation)
	isMost := func(text string) bool {
		return strings.Contains(text, sought) && 2*api.CountWords(sought) > api.CountWords(text)
	}
	for _, matches := range []func(string) bool{func(text string) bool { return text == sought }, isMost} {
		if i := slices.IndexFunc(units, func(u unit) bool { return matches(bare(u.Text)) }); i >= 0 {
			return &units[i], nil
		}
	}
	return nil, errors.New("the model's quotation is not in the text")
}

func sameScript(a, b string) bool {
	return strings.ContainsFunc(a, api.Unspaced) == strings.ContainsFunc(b, api.Unspaced)
}

func textsOf(units []unit) (texts []string) {
	for _, u := range units {
		if text := prompt.Inert(u.Text); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func (u unit) finding(kind, message string) api.Finding {
	end := u.Span.End
	return api.Finding{
		Path: u.path, Line: u.Line, Column: u.Column, EndLine: end.Line, EndColumn: end.Column, Kind: kind, Message: message, Actual: u.Text,
	}
}
