package draft

import (
	"slices"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/facts"
)

// A paragraph repeats when this share of its phrases has been said.
const repeatShare = 0.6

// Accept puts a reply into its job's section, less what does not belong there,
// and returns the words kept. A reply with nothing to keep changes no text.
func (d *Draft) Accept(job Job, reply Reply) (words int) {
	s := job.section
	s.calls++
	for _, p := range job.passages {
		p.offered++
	}
	said := map[string]bool{}
	for _, other := range d.sections {
		if other != s || job.Kind == Grow {
			for _, block := range other.blocks {
				repeats(block, said)
			}
		}
	}
	blocks := slices.DeleteFunc(reply.blocks(job), func(block facts.Block) bool { return repeats(block, said) })
	blocks = withoutLoneLeads(blocks)
	if words = proseWords(blocks); words == 0 || job.Kind == Shorten && words >= s.words {
		return 0
	}
	if job.Kind == Grow {
		s.blocks, s.notes = append(s.blocks, blocks...), append(s.notes, job.passages...)
	} else {
		s.blocks = blocks
		// Text that grew from other passages has gone, so they are free again.
		for _, p := range s.notes {
			if !slices.Contains(job.passages, p) {
				p.offered = 0
			}
		}
		s.notes = job.passages
	}
	s.words = proseWords(s.blocks)
	return words
}

// repeats reports whether a block says what has been said, and if not, adds it to that.
func repeats(block facts.Block, said map[string]bool) bool {
	phrases, own, count := wording.Phrases(block.Source), map[string]bool{}, 0
	if block.Kind != facts.ParagraphBlock && block.Kind != facts.ListItemBlock { // code and tables are repetitive by nature
		phrases = []string{block.Source}
	}
	for _, phrase := range phrases {
		if said[phrase] || own[phrase] {
			count++
		}
		own[phrase] = true
	}
	if len(phrases) < 4 && endsInColon(block.Source) { // "For example:" may lead to many things
		return false
	}
	if float64(count) >= repeatShare*float64(len(phrases)) {
		return true
	}
	for phrase := range own {
		said[phrase] = true
	}
	return false
}

// withoutLoneLeads drops a closing "such as:" whose list or code has gone.
func withoutLoneLeads(blocks []facts.Block) []facts.Block {
	for len(blocks) > 0 && endsInColon(blocks[len(blocks)-1].Source) && len(wording.Phrases(blocks[len(blocks)-1].Source)) < 25 {
		blocks = blocks[:len(blocks)-1]
	}
	return blocks
}
