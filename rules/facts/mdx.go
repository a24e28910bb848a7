package facts

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"sluice.example/sluice/rules/wording"
)

// openIndent stands where indented code would: MDX has none, so an indent
// opens a container that takes it off and lets the other parsers see the line.
func openIndent(at opening) *dialectBlock {
	width := at.pc.BlockIndent()
	if width < 4 || at.line == "" {
		return nil
	}
	if ast.IsParagraph(at.pc.LastOpenedBlock().Node) && at.parent.HasChildren() && !blockStart().MatchString(at.line) {
		return nil
	}
	guardDepth(at)
	line, _ := at.reader.PeekLine()
	at.reader.AdvanceAndSetPadding(util.IndentPosition(line, at.reader.LineOffset(), width))
	return &dialectBlock{role: containerRole, indent: width}
}

var blockStart = wording.Pattern("^(?:>|```|~~~|:::|" + `(?:#+|[-*+]|1[.)]|\$\$)(?: |$))`)

// openJSX reads lines that hold only tags and expressions. What lies between
// an opening and a closing tag is ordinary Markdown, so they need no pairing.
func openJSX(at opening) *dialectBlock {
	end := at.start
	for end < len(at.text) && at.text[end] != '\n' {
		end = at.jsxEnd(at.text, end)
		if end < 0 {
			return nil
		}
		end = len(at.text) - len(strings.TrimLeft(at.text[end:], " \t"))
	}
	return &dialectBlock{role: markupRole, end: end}
}

// jsxEnd returns the end of the tag, comment or expression at text[start], or -1.
func (s *parseState) jsxEnd(text string, start int) int {
	switch rest := text[start:]; {
	case strings.HasPrefix(rest, "<!--"):
		return s.ration(start, markEnd(text, start, "-->"))
	case rest[0] == '<':
		return s.ration(start, tagEnd(text, start, func(string, int, int) {}))
	case rest[0] == '{' && !strings.HasPrefix(rest, "{#"): // {#id} belongs to its heading
		return s.ration(start, balancedEnd(text, start))
	}
	return -1
}

// openESM reads imports and exports, which run to a blank line outside brackets.
func openESM(at opening) *dialectBlock {
	isScript := strings.HasPrefix(at.line, "import ") || strings.HasPrefix(at.line, "export ") || strings.HasPrefix(at.line, "import{")
	if !isScript || at.parent.Kind() != ast.KindDocument || at.pc.BlockIndent() > 0 || ast.IsParagraph(at.pc.LastOpenedBlock().Node) {
		return nil
	}
	end := at.start
	for ; end < len(at.text); end++ {
		switch at.text[end] {
		case '{', '[', '(':
			end = max(end, at.ration(end, balancedEnd(at.text, end))-1)
		case '"', '\'', '`':
			end = min(stringEnd(at.text, end), len(at.text)-1)
		}
		if at.text[end] == '\n' && strings.TrimSpace(at.text[end:wording.LineEnd(at.text, end+1)]) == "" {
			break
		}
	}
	return &dialectBlock{role: containerRole, end: end}
}

// inlineJSXParser reads a tag or an expression inside a paragraph.
type inlineJSXParser struct{}

func (inlineJSXParser) Trigger() []byte { return []byte("<{") }

func (inlineJSXParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	state := stateOf(pc)
	lines := parent.(ast.BlockNode).Source()
	_, first := block.PeekLine()
	end := state.jsxEnd(state.text[:lines[len(lines)-1].Stop], first.Start)
	if end < 0 {
		return nil
	}
	line, at := block.PeekLine()
	for line != nil && at.Stop < end {
		block.AdvanceLine()
		line, at = block.PeekLine()
	}
	block.Advance(max(0, end-at.Start))
	return ast.NewRawHTML(text.NewMultiLineValueFromIndex(text.NewIndex(first.Start, end), text.IdentityDecoder))
}
