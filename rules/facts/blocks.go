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
	src := &source{text: UnixLines(markdown)}
	base := frontMatterAtStart(src.text, false).body
	state := newParseState(src.text[base:], false, false)
	add := func(node ast.Node, kind BlockKind) {
		start := node.Pos()
		if block, ok := node.(ast.BlockNode); ok && len(block.Source()) > 0 {
			start = block.Source()[0].Start
		} else if kind == TableBlock {
			start = node.FirstChild().Pos()
		}
		if line := src.line(base + max(start, 0)); len(blocks) == 0 || line > blocks[len(blocks)-1].Line {
			blocks = append(blocks, Block{Kind: kind, Line: line})
		}
	}
	for node := range state.parse().Children() {
		if node.Kind() != ast.KindList {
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
