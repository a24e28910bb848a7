package facts

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"
)

// A BlockKind tells top-level blocks apart.
type BlockKind int

// The kinds of block. Quotes, HTML, math and the rest are OtherBlock.
const (
	OtherBlock BlockKind = iota
	ParagraphBlock
	HeadingBlock
	ListItemBlock
	TableBlock
	CodeBlock
	// UnclosedBlock is code whose fence is never closed.
	UnclosedBlock
	// BreakBlock is a thematic break.
	BreakBlock
)

// A Block is whole lines of Markdown source that can be moved as one.
type Block struct {
	Kind BlockKind
	Line int
	// Source has Unix line ends, and none at its end.
	Source string
}

// Blocks splits Markdown into its top-level blocks and list items, leaving out
// blank lines, and front matter that starts on the first line.
func Blocks(markdown string) (blocks []Block, err error) {
	defer recoverLimit(&err)
	src, state := NewCursor(UnixLines(markdown)), new(parseState)
	add := func(node ast.Node, kind BlockKind) {
		start := startOf(node.(ast.BlockNode))
		if kind == TableBlock {
			start = node.FirstChild().Pos()
		}
		if line := src.line(max(start, 0)); len(blocks) == 0 || line > blocks[len(blocks)-1].Line {
			blocks = append(blocks, Block{Kind: kind, Line: line})
		}
	}
	for node := range state.parse(src.text, frontMatterAtStart(src.text, false).body).Children() {
		if state.body > 0 && node.PreviousSibling() == nil {
			continue
		} else if node.Kind() != ast.KindList {
			add(node, blockKind(node, state))
			continue
		}
		for item := range node.Children() {
			add(item, ListItemBlock)
		}
	}
	end := len(src.text)
	for i := len(blocks) - 1; i >= 0; i-- {
		start := src.starts[blocks[i].Line-1]
		blocks[i].Source, end = strings.TrimRight(src.text[start:end], " \t\n"), start
	}
	return blocks, nil
}

func blockKind(node ast.Node, state *parseState) BlockKind {
	switch n := node.(type) {
	case *ast.Paragraph:
		return ParagraphBlock
	case *ast.Heading:
		return HeadingBlock
	case *extast.Table:
		return TableBlock
	case *ast.ThematicBreak:
		return BreakBlock
	case *ast.CodeBlock:
		if n.CodeBlockKind == ast.CodeBlockKindFenced && !state.closedFences[n] {
			return UnclosedBlock
		}
		return CodeBlock
	}
	return OtherBlock
}
