package draft

import (
	"slices"
	"strings"
	"sync"
	"text/template"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

var (
	// chatter is a model talking to its user and not to the reader.
	chatter = wording.Pattern(`(?i)^[*_(（]*(?:(?:sure|certainly|of course|okay)\b.{0,120}[:!]|` +
		`here(?:'s| is| are)\b.{0,80}\b(?:paragraphs?|text|sentence|section|version|draft|words|notes)\b.{0,80}:|` +
		`(?:好的|当然).{0,40}[：:！]|以下是.{0,30}(?:改写|撰写|生成|根据).{0,30}[：:]|(?:i hope this helps|word count|字数[：:]).{0,160}|` +
		`note:.{0,200}\b(?:words|word (?:count|limit)|as (?:requested|instructed)|the (?:notes|task))\b.{0,200}|约? ?\d+ ?(?:words|字))[*_)）]*$`)
	// opener is what may stand before a sentence: a block's marker, or the prompt's label.
	opener = wording.Pattern(`(?i)^(?:[#>]+ *|[-*+] +|\d+[.)] +|(?:(?:corrected |revised |rewritten )?(?:sentence|text|question)|\p{Han}{0,5}句子|原文|问题|[改修][写改]后?)[:：] *)+`)
	// lengthAsked is the instruction that gives the length.
	lengthAsked = wording.Pattern(`Write about \d+ words\.|请(?:用中文)?写 ?\d+ ?字左右。`)
	// imitation is a tag that a model puts around its prose.
	imitation = wording.Pattern(`^</?[a-z_]+>$`)
)

// standingOrders has what the engine tells every writer, in both languages.
var standingOrders = sync.OnceValue(func() string {
	var out strings.Builder
	for _, prompts := range []*template.Template{english(), chinese()} {
		_ = prompts.ExecuteTemplate(&out, "rules", question{Sourced: true}) // The templates are ours, and tests run each.
	}
	return out.String()
})

// isEcho reports whether a block only says the engine's instructions back.
func isEcho(block string) bool {
	const shortest = 3
	rest := strings.Join(strings.Fields(lengthAsked().ReplaceAllString(block, "")), " ")
	return rest == "" || api.CountWords(rest) >= shortest && strings.Contains(standingOrders(), rest)
}

// firstLine returns a reply's first line that is not chatter, and whether that line has ended.
func firstLine(reply string) (text string, ended bool) {
	for line := range strings.Lines(strings.ToValidUTF8(reply, "")) {
		text = strings.TrimSpace(opener().ReplaceAllString(strings.TrimSpace(line), ""))
		if text == "" || prompt.IsFence(text) || chatter().MatchString(text) || claim.IsLeadIn(text) && strings.HasSuffix(line, "\n") {
			continue
		}
		if inner := strings.Trim(text, `"“”`); !strings.ContainsAny(inner, `"“”`) {
			text = inner
		}
		return text, strings.HasSuffix(line, "\n")
	}
	return "", false
}

// isPlainParagraph reports whether a text can stand in a sentence's place without changing what is around it.
func isPlainParagraph(text string) bool {
	blocks, err := facts.Blocks("\n" + text)
	return err == nil && len(blocks) == 1 && blocks[0].Kind == facts.ParagraphBlock && isBalanced(text) && !strings.Contains(text, "<!--") && api.CountWords(text) > 0
}

func isBalanced(markdown string) bool {
	return strings.Count(markdown, "**")%2 == 0 && strings.Count(markdown, "`")%2 == 0 && strings.Count(markdown, "[") == strings.Count(markdown, "]")
}

// replyBlocks drops chatter and echoes, rules across the page, what would hide the rest of a document, and an end that was cut off.
func replyBlocks(reply chat.Reply) []facts.Block {
	blocks, err := facts.Blocks("\n" + prompt.Unwrap(reply.Text, "markdown")) // The line break keeps a leading rule from being front matter.
	if err != nil {
		return nil
	}
	if reply.Cut && len(blocks) > 0 {
		blocks = blocks[:len(blocks)-1]
	}
	return slices.DeleteFunc(blocks, func(b facts.Block) bool {
		return b.Kind == facts.BreakBlock || chatter().MatchString(b.Source) || isEcho(b.Source) || imitation().MatchString(b.Source) || swallowsWhatFollows(b)
	})
}

// swallowsWhatFollows reports an open comment, fence or the like, which would hide every later heading.
func swallowsWhatFollows(block facts.Block) bool {
	blocks, err := facts.Blocks("\n" + block.Source + "\n\n# next\n")
	return err != nil || blocks[len(blocks)-1].Kind != facts.HeadingBlock
}

func withoutHeadings(blocks []facts.Block) []facts.Block {
	return slices.DeleteFunc(blocks, func(b facts.Block) bool { return b.Kind == facts.HeadingBlock })
}

// joinBlocks keeps the items of a list together.
func joinBlocks(blocks []facts.Block) string {
	var out strings.Builder
	for i, b := range blocks {
		switch {
		case i == 0:
		case b.Kind == facts.ListItemBlock && blocks[i-1].Kind == facts.ListItemBlock && isNumbered(b.Source) == isNumbered(blocks[i-1].Source):
			out.WriteString("\n")
		default:
			out.WriteString("\n\n")
		}
		out.WriteString(b.Source)
	}
	return out.String()
}
