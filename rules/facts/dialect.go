package facts

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// A role is what a construct that CommonMark lacks means for the facts.
type role int

const (
	containerRole role = iota // A container holds any blocks, and perhaps a title. Front matter and imports are empty ones.
	markupRole                // JSX tags and expressions
	mathRole
)

var kindDialectBlock = ast.NewNodeKind("DialectBlock")

// A dialectBlock either runs to the offset end, or holds the lines indented by indent.
type dialectBlock struct {
	ast.BaseBlock
	role        role
	end, indent int
}

func (*dialectBlock) Kind() ast.NodeKind          { return kindDialectBlock }
func (n *dialectBlock) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(n, nil) }

// An opening is a line on which a block might open.
type opening struct {
	*parseState
	parent ast.Node
	reader text.Reader
	pc     parser.Context
	start  int    // This is the offset of the line's first mark.
	line   string // It runs from there to the end of the line.
}

// A dialectParser is a goldmark block parser made from one function.
type dialectParser struct {
	triggers string // With no triggers, every line is tried.
	indented bool   // It also looks at lines indented by four or more.
	open     func(opening) *dialectBlock
}

func (p dialectParser) Trigger() []byte {
	if p.triggers == "" {
		return nil
	}
	return []byte(p.triggers)
}

func (p dialectParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	state := stateOf(pc)
	_, at := reader.PeekLine()
	line := strings.TrimLeft(state.text[at.Start:at.Stop], " \t")
	n := p.open(opening{state, parent, reader, pc, at.Stop - len(line), strings.TrimRight(line, " \t\n")})
	if n == nil {
		return nil, parser.NoChildren
	}
	n.Init(n)
	if n.indent > 0 {
		return n, parser.HasChildren
	}
	reader.AdvanceToEOL()
	return n, parser.NoChildren
}

func (dialectParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	n, _ := node.(*dialectBlock)
	line, at := reader.PeekLine()
	switch {
	case n.indent == 0 && at.Start < n.end:
		reader.AdvanceToEOL()
		return parser.Continue | parser.NoChildren
	case n.indent == 0:
		return parser.Close
	case util.IsBlank(line):
		return parser.Continue | parser.HasChildren
	}
	width, _ := util.IndentWidth(line, reader.LineOffset())
	if width < n.indent && !mustContinue(pc, at.Start) {
		return parser.Close
	}
	reader.AdvanceAndSetPadding(util.IndentPosition(line, reader.LineOffset(), min(width, n.indent)))
	return parser.Continue | parser.HasChildren
}

// mustContinue reports an open fence or tag in MDX, where indents mean nothing.
func mustContinue(pc parser.Context, offset int) bool {
	switch last := pc.LastOpenedBlock().Node.(type) {
	case *ast.CodeBlock:
		return stateOf(pc).mdx
	case *dialectBlock:
		return offset < last.end
	}
	return false
}

func (dialectParser) Close(ast.Node, text.Reader, parser.Context) {}
func (dialectParser) CanInterruptParagraph() bool                 { return true }
func (p dialectParser) CanAcceptIndentedLine() bool               { return p.indented }
