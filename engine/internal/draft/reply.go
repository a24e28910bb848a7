package draft

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/facts"
)

// A Reply is a model's answer to a job.
type Reply struct {
	Text string
	// Cut says that it ran out of tokens.
	Cut bool
	// Orders are the instructions that it answers, which a small model may say back.
	Orders string
}

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	// chatter is a model talking to its user and not to the reader.
	chatter = pattern(`(?i)^(?:(?:sure|certainly|of course|okay)\b.{0,120}[:!]|here(?:'s| is| are)\b.{0,80}\b(?:paragraphs?|text|section|version|words|notes)\b.{0,80}:|` +
		`(?:好的|当然|以下是).{0,40}[：:！]|(?:i hope this|let me know if|\(?word count|topic:|you are writing).{0,160}|.{0,100}\bin (?:my|your) own words\b.{0,60})$`)
	chatterStart = pattern(`(?i)^(?:sure|certainly|of course|okay|here(?:'s| is| are))\b`)
	// opener is what may stand before a sentence: a block's marker, or the prompt's label.
	opener    = pattern(`(?i)^(?:[#>]+ *|[-*+] +|\d+[.)] +|(?:reword|tidy|paraphrase|rewritten|sentence|text|note)\w*: *)+`)
	label     = pattern(`(?i)^(?:\pL+ )?(?:version|text|retelling|answer|facts):\n`)
	wrapper   = pattern(`(?m)^</?[a-z_]+>[ \t]*\n?|</?(?:notes|reference)>`)
	sentences = pattern(`(?s).+?(?:[.!?](?:\s+|$)|[。！？]\s*|$)`)
)

// sentenceOf returns a reply's first line that is not chatter, and whether that line has ended.
func sentenceOf(reply, source string) (text string, whole bool) {
	for line := range strings.Lines(reply) {
		if text = strings.TrimSpace(opener().ReplaceAllString(strings.TrimSpace(line), "")); text == "" || isFence(text) || endsInColon(text) && chatterStart().MatchString(text) {
			continue
		}
		if label := opener().FindString(source); strings.Contains(line, label) { // the source's own
			text = label + text
		}
		if inner := strings.Trim(text, `"“”`); !strings.ContainsAny(inner+source, `"“”`) {
			text = inner
		}
		return text, strings.HasSuffix(line, "\n")
	}
	return "", false
}

// blocks drops headings, which the engine lays out; chatter and echoes; and an end that was cut off.
func (r Reply) blocks(job Job) (kept []facts.Block) {
	blocks, err := facts.Blocks("\n" + unwrapped(r.Text, job)) // so that a leading rule is not front matter
	if err != nil {
		return nil
	}
	if r.Cut && len(blocks) > 0 {
		blocks = blocks[:len(blocks)-1]
	}
	orders := wording.Phrases(r.Orders)
	for _, block := range blocks {
		if block.Kind == facts.ParagraphBlock {
			block.Source = withoutEchoes(label().ReplaceAllString(block.Source, ""), orders)
		}
		bare := strings.Trim(block.Source, "#*_:：\" ")
		switch {
		case block.Kind == facts.HeadingBlock, block.Kind == facts.BreakBlock, block.Kind == facts.UnclosedBlock:
		case bare == "", strings.EqualFold(bare, job.Title), bare == job.Guidance, chatter().MatchString(block.Source):
		case swallowsWhatFollows(block):
		default:
			kept = append(kept, block)
		}
	}
	return kept
}

// unwrapped removes the tags that a model puts around its prose in imitation of the prompt's.
func unwrapped(text string, job Job) string {
	parts := strings.Split(text, "```")
	for i := 0; i < len(parts); i += 2 { // the odd ones are code
		parts[i] = wrapper().ReplaceAllStringFunc(parts[i], func(tag string) string {
			if strings.Contains(job.Source, strings.TrimSpace(tag)) {
				return tag
			}
			return ""
		})
	}
	return strings.Join(parts, "```")
}

func withoutEchoes(paragraph string, orders []string) string {
	return strings.TrimRight(sentences().ReplaceAllStringFunc(paragraph, func(sentence string) string {
		phrases := wording.Phrases(sentence)
		own := slices.DeleteFunc(slices.Clone(phrases), func(phrase string) bool { return slices.Contains(orders, phrase) })
		if 2*len(own) <= len(phrases) {
			return ""
		}
		return sentence
	}), " \n")
}

// swallowsWhatFollows reports an open comment or the like, which would hide every later heading.
func swallowsWhatFollows(block facts.Block) bool {
	blocks, err := facts.Blocks("\n" + block.Source + "\n\n# next\n")
	return err != nil || blocks[len(blocks)-1].Kind != facts.HeadingBlock
}
