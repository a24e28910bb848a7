package facts

import (
	"bytes"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"sluice.example/sluice/rules/wording"
)

var (
	markdownParser = sync.OnceValue(func() parser.Parser { return newParser(false) })
	mdxParser      = sync.OnceValue(func() parser.Parser { return newParser(true) })
	stateKey       = parser.NewContextKey()
)

// newParser orders goldmark's parsers and the dialects'. Lower numbers go first.
func newParser(mdx bool) parser.Parser {
	block, inline := util.Prioritized[parser.BlockParser], util.Prioritized[parser.InlineParser]
	paragraph := util.Prioritized[parser.ParagraphTransformer]
	blocks := []util.PrioritizedValue[parser.BlockParser]{
		block(dialectParser{triggers: "-+;{", open: openFrontMatter}, 0),
		block(dialectParser{triggers: ">-+*0123456789![?=", open: guardDepth}, 10),
		block(dialectParser{triggers: "!?=", open: openAdmonition}, 50),
		block(parser.NewSetextHeadingParser(), 100),
		block(parser.NewThematicBreakParser(), 200),
		block(parser.NewListParser(), 300),
		block(parser.NewListItemParser(), 400),
		block(parser.NewATXHeadingParser(), 600),
		block(fenceParser{parser.NewFencedCodeBlockParser()}, 700),
		block(dialectParser{triggers: "$", open: openMath}, 710),
		block(dialectParser{triggers: ":", open: openColonFence}, 720),
		block(parser.NewBlockquoteParser(), 800),
		block(parser.NewParagraphParser(), 1000),
	}
	inlines := []util.PrioritizedValue[parser.InlineParser]{
		inline(extentParser{parser.NewCodeSpanParser()}, 100),
		inline(extentParser{inlineMathParser{}}, 150),
		inline(skimmer{}, 1000),
		inline(extentParser{parser.NewLinkParser()}, 200),
		inline(parser.NewAutoLinkParser(), 300),
		inline(parser.NewRawHTMLParser(), 400),
		// The simple rule makes **「重要」** bold inside Chinese text.
		inline(parser.NewEmphasisParser(parser.WithParseDelimiterFunc(parseDelimiter)), 500),
	}
	if mdx {
		blocks = append(blocks,
			block(dialectParser{open: openIndent, indented: true}, 500),
			block(dialectParser{triggers: "<{", open: openJSX, indented: true}, 900),
			block(dialectParser{triggers: "ie", open: openESM}, 910))
		inlines = append(inlines, inline(inlineJSXParser{}, 350))
	} else {
		blocks = append(blocks, block(parser.NewCodeBlockParser(), 500), block(htmlBlockParser{parser.NewHTMLBlockParser()}, 900))
	}
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(
			paragraph(parser.LinkReferenceParagraphTransformer, 100),
			paragraph(tableGuard{}, 150),
		),
		parser.WithExtensions(
			extension.NewTableParser(), extension.NewStrikethroughParser(),
			extension.NewTaskListItemParser(), extension.NewFootnoteParser(),
		),
	)
}

// parseDelimiter keeps CommonMark's rule for underscores, which spares snake_case.
func parseDelimiter(block text.Reader, minimum int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	if block.Peek() == '_' {
		return parser.ParseDelimiter(block, minimum, processor, pc)
	}
	return parser.ParseDelimiterSimple(block, minimum, processor, pc)
}

// parseState is what the hooks share while one document is parsed.
type parseState struct {
	mdx    bool
	flavor Flavor
	// skim is set when only headings, links, images and code are wanted.
	skim, skimmed bool

	// text is the source with its template tags masked.
	text         string
	body         int
	tags         []templateTag
	closedFences map[ast.Node]bool
	// extents has what was read to make each code span, link and image. For the last two only its end is of use.
	extents    map[ast.Node]text.Index
	tableCells int
	wasted     int // This counts the bytes read by scans that failed.
}

// parse reads a source whose Markdown starts at the offset body.
func (s *parseState) parse(source string, body int) ast.Node {
	s.text, s.body = source, body
	s.closedFences, s.extents = map[ast.Node]bool{}, map[ast.Node]text.Index{}
	pc := parser.NewContext()
	pc.Set(stateKey, s)
	if s.mdx { // It has no template tags, since its braces hold JavaScript.
		return mdxParser().ParseStringSource(s.text, parser.WithContext(pc))
	} else if !s.flavor.NoTemplates {
		s.text, s.tags = maskTemplates(source, body)
	}
	return markdownParser().ParseStringSource(s.text, parser.WithContext(pc))
}

func stateOf(pc parser.Context) *parseState { return pc.Get(stateKey).(*parseState) }

var decoder = text.NewDecoder()

// unescape returns the source itself if it has no escape or entity.
func unescape(source string) string {
	return util.BytesToReadOnlyString(decoder.Decode(util.StringToReadOnlyBytes(source)))
}

// extentParser notes where code spans, links and images stand, which goldmark's nodes do not.
type extentParser struct{ parser.InlineParser }

func (p extentParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	_, before := block.Position()
	node := p.InlineParser.Parse(parent, block, pc)
	if node == nil {
		return nil
	}
	if kind := node.Kind(); kind == ast.KindLink || kind == ast.KindImage || kind == ast.KindCodeSpan && !stateOf(pc).skim {
		_, after := block.Position()
		stateOf(pc).extents[node] = text.NewIndex(before.Start, after.Start)
	}
	return node
}

func (p extentParser) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// htmlBlockParser ends a block between a closing tag and a fence, if the flavor does.
type htmlBlockParser struct{ parser.BlockParser }

func (p htmlBlockParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if state := stateOf(pc); state.flavor.TagsEndHTML {
		line, at := reader.PeekLine()
		isFence := bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~"))
		if isFence && closingTag().MatchString(state.text[max(0, at.Start-64):at.Start]) {
			return parser.Close
		}
	}
	return p.BlockParser.Continue(node, reader, pc)
}

var closingTag = wording.Pattern(`</[\w-]+>\s*$`)

// fenceParser notes which fences are closed.
type fenceParser struct{ parser.BlockParser }

func (p fenceParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	state := stateOf(pc)
	if state.mdx && closesFence(state.text, node, reader) {
		reader.AdvanceToEOL()
	} else if next := p.BlockParser.Continue(node, reader, pc); next != parser.Close {
		return next
	}
	state.closedFences[node] = true
	return parser.Close
}

// closesFence accepts a closing fence at any indent, as MDX does.
func closesFence(source string, node ast.Node, reader text.Reader) bool {
	_, at := reader.PeekLine()
	line, opener := strings.TrimSpace(source[at.Start:at.Stop]), source[node.Pos():]
	if line == "" || strings.Trim(line, opener[:1]) != "" {
		return false
	}
	return len(line) >= len(opener) || opener[len(line)] != opener[0]
}
