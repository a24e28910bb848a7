package repair

import (
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A slot is a place for new text, with what goes before and after that text there.
type slot struct {
	at            int
	before, after string
}

func (s slot) isInline() bool { return !strings.Contains(s.before+s.after, "\n") }

func (s slot) fill(text string) edit { return insertion(s.at, s.before+text+s.after) }

// scope returns the pieces among which a finding wants more text: its section or paragraph, or else the whole document.
func (v *version) scope(f Finding) []facts.Piece {
	pieces, unit := v.pieces(), v.unit(f)
	switch {
	case unit == nil, f.Where == api.Anywhere:
		return pieces
	case unit[0].Kind != facts.Heading:
		return slices.DeleteFunc(slices.Clone(pieces), func(p facts.Piece) bool { return p.Block != unit[0].Block })
	}
	pieces = v.within(span{unit[0].Start, len(v.text)})
	if next := slices.IndexFunc(pieces[1:], func(p facts.Piece) bool { return p.Kind == facts.Heading }); next >= 0 {
		return pieces[:next+1]
	}
	return pieces
}

// blockSlots lists the places for a new paragraph, the most natural first. By default that is the end of the body, before any signature.
func (v *version) blockSlots(f Finding) []slot {
	at := v.rangeOf(f).start
	switch f.Where {
	case api.AtStart:
		return []slot{{at, "", " "}, {at, "", "\n\n"}}
	case api.Before:
		return []slot{{v.lineStart(at), "", "\n\n"}}
	}
	pieces := v.scope(f)
	last := pieces[len(pieces)-1]
	for _, p := range slices.Backward(pieces) {
		if p.Kind != facts.Sentence || p.Item >= 0 || wording.IsEnded(p.Text) {
			last = p
			break
		}
	}
	slots := []slot{{last.End, "\n\n", ""}}
	if last.Kind != facts.Sentence {
		return slots
	} else if last.Item < 0 && last.Block > 0 && v.text[last.Block-1] == '\n' {
		slots = append(slots, slot{last.Block, "", "\n\n"})
	}
	return append(slots, slot{last.End, spaceAfter(last), ""})
}

// sentenceSlots lists the ends of sentences, after which the model could say more.
// The ends of paragraphs come first, the shortest paragraph first.
func (v *version) sentenceSlots(f Finding) (slots []slot) {
	pieces := v.scope(f)
	words, rank := map[int]int{}, map[int]int{}
	for _, p := range pieces {
		words[p.Block] += api.CountWords(p.Text)
	}
	for i, p := range slices.Backward(pieces) {
		if p.Kind != facts.Sentence || !wording.IsEnded(p.Text) || wording.IsQuestion(p.Text) || !isBalanced(v.text[p.Block:p.End]) {
			continue
		}
		at := p.End
		if i+1 == len(pieces) && strings.HasPrefix(v.text, `"`) { // The whole text is in quotation marks.
			at = len(strings.TrimSuffix(v.text[:at], `"`))
		}
		slots, rank[at] = append(slots, slot{at, spaceAfter(p), ""}), words[p.Block]
		if i+1 == len(pieces) || pieces[i+1].Block == p.Block { // At the very end a model has little more to say.
			rank[at] += len(v.text)
		}
	}
	slices.SortStableFunc(slots, func(a, b slot) int { return rank[a.at] - rank[b.at] })
	return slots
}

func spaceAfter(p facts.Piece) string {
	if wording.IsChinese(p.Text) {
		return ""
	}
	return " "
}
