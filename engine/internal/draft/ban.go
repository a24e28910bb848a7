package draft

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

var (
	identifier = wording.Pattern(`\pL[-_./]\w|\pL\d`)
	date       = wording.Pattern(`(?i)^\d|\b(?:january|february|march|april|may|june|july|august|september|october|november|december|\w+day)\b`)
)

// avoidNames rewords the sentences that have a name or an identifier of a kind which the task forbids.
func (w *Writer) avoidNames(ctx context.Context) error {
	for _, b := range w.task.bans {
		if err := w.banListed(ctx, b); err != nil {
			return err
		}
	}
	if err := w.each(func(p piece) error { return w.banIn(ctx, p.Text) }); err != nil {
		return err
	}
	return w.each(func(p piece) error { return w.reword(ctx, p, w.banned) })
}

// banIn asks the judge about each name that a text takes from the notes, and bans those of a forbidden kind.
func (w *Writer) banIn(ctx context.Context, text string) error {
	const sure = 1
	for _, b := range w.task.bans {
		for _, name := range w.namesIn(text) {
			if slices.Contains(w.banned, name) || w.allowed[[2]string{b.object, name}] {
				continue
			}
			odds, err := w.askOdds(ctx, "weigh "+name, "example", question{Text: name, Demand: b.object})
			if err != nil {
				return err
			}
			if odds >= sure {
				w.banned = append(w.banned, name)
			} else {
				w.allowed[[2]string{b.object, name}] = true
			}
		}
	}
	return nil
}

var nameRun = wording.Pattern(`\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)+|[\p{Latin}\d]+(?:[-_./][\p{Latin}\d]+)*`)

// namesIn returns the names and identifiers that a text has from the notes and not from the task. A capital that only opens a sentence makes no name.
func (w *Writer) namesIn(text string) (names []string) {
	for _, at := range nameRun().FindAllStringIndex(text, -1) {
		name := text[at[0]:at[1]]
		if _, rest, several := strings.Cut(name, " "); several && !w.isInNotes(name) {
			name = rest
		}
		standsOut := identifier().MatchString(name) || strings.Contains(name, " ") || slices.ContainsFunc(w.material, func(p *claim.Passage) bool {
			return strings.Index(p.Said(), name) > 0
		})
		if isName(name) && len(name) > 1 && standsOut && w.isInNotes(name) && !strings.Contains(w.Task, name) {
			names = append(names, name)
		}
	}
	return names
}

// banListed has the model list the forbidden words of Chinese notes, where no capital marks a name. A list that runs on is a copy of the notes, and is ignored.
func (w *Writer) banListed(ctx context.Context, b prohibition) error {
	const mostTokens, mostWords, longest = 60, 6, 4
	if !w.checker.Sources.Chinese {
		return nil
	}
	reply, err := w.askAboutNotes(ctx, "find the words to avoid", "banned", b.clause, mostTokens)
	words := strings.FieldsFunc(reply, func(r rune) bool { return strings.ContainsRune(",;:\n，、；：", r) })
	if len(words) > mostWords {
		return err
	}
	for _, word := range words {
		word = strings.Trim(itemMarker().ReplaceAllString(word, ""), " .\"'`“”。*")
		if count := api.CountWords(word); w.isInNotes(word) && count > 0 && count <= longest && isName(word) && !strings.Contains(w.Task, word) {
			w.banned = append(w.banned, word)
		}
	}
	return err
}

func (w *Writer) isInNotes(text string) bool {
	return slices.ContainsFunc(w.material, func(p *claim.Passage) bool { return strings.Contains(p.Text, text) })
}

// isName reports a word that stands out from ordinary prose, and is no date.
func isName(word string) bool {
	return !date().MatchString(word) && (identifier().MatchString(word) || strings.ContainsFunc(word, func(r rune) bool { return unicode.IsUpper(r) || api.Unspaced(r) }))
}

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// reword has a sentence written again without some words, and keeps that only if it has the same figures and coins no name.
func (w *Writer) reword(ctx context.Context, p piece, banned []string) error {
	found := slices.DeleteFunc(slices.Clone(banned), func(word string) bool { return !strings.Contains(p.Text, word) })
	if len(found) == 0 || p.Kind != facts.Sentence {
		return nil
	}
	rest := p.raw
	for _, word := range found {
		rest = strings.ReplaceAll(rest, word, " ")
	}
	text, err := w.askLine(ctx, "avoid "+found[0], 0, "without", question{Text: p.raw, Demand: `"` + strings.Join(found, `", "`) + `"`}, api.CountWords(p.Text))
	isCoined := func(word string) bool { return identifier().MatchString(word) && !strings.Contains(p.raw, word) }
	if err == nil && !containsAny(text, found) && !slices.ContainsFunc(nameRun().FindAllString(text, -1), isCoined) && wording.Invention(text, p.raw)+wording.Invention(rest, text) == "" {
		_, err = w.rewrite(ctx, withheld, p, text)
	}
	return err
}
