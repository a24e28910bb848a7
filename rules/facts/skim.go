package facts

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// A skimmer spares the parser the paragraphs and cells that hold no link, image
// or tag, when no rule reads their text. Goldmark has no hook between its block
// and inline phases, so this one acts after the first block's inlines.
type skimmer struct{}

func (skimmer) Trigger() []byte                                      { return nil }
func (skimmer) Parse(ast.Node, text.Reader, parser.Context) ast.Node { return nil }

func (skimmer) CloseBlock(first ast.Node, _ text.Reader, pc parser.Context) {
	if state := stateOf(pc); state.skim && !state.skimmed {
		state.skimmed = true
		state.blankPlainBlocks(first.OwnerDocument())
	}
}

func (s *parseState) blankPlainBlocks(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindParagraph && node.Kind() != extast.KindTableCell {
			s.blankPlainBlocks(node)
		} else if block := node.(ast.BlockNode); s.isPlain(block.Source()) {
			block.SetSource(nil)
		}
	}
}

func (s *parseState) isPlain(lines []text.Segment) bool {
	has := func(mark string) bool { return strings.Contains(s.text[lines[0].Start:lines[len(lines)-1].Stop], mark) }
	return len(lines) == 0 || !slices.ContainsFunc([]string{"[", "<", "{", "://", "www."}, has)
}

// isPlainYAML recognises front matter that is certainly valid: lines of a
// distinct key and a plain value, or a list of quoted ones. It spares the
// parser when no rule reads meta, and is false for all that it is not sure of.
func isPlainYAML(front string) bool {
	var keys []string
	for line := range strings.Lines(front) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		isPlainKey := key != "" && len(key) <= 100 && isLetter(key[0]) && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_-") == ""
		if !isPlainKey || len(keys) > 100 || slices.Contains(keys, key) || value == "" || strings.ContainsFunc(value, isSpecialToYAML) {
			return false
		}
		keys = append(keys, key)
		if list, ok := strings.CutPrefix(value, "['"); ok {
			list, ok = strings.CutSuffix(list, "']")
			if !ok || strings.Contains(strings.ReplaceAll(strings.ReplaceAll(list, "','", ""), "', '", ""), "'") {
				return false
			}
		} else if !isLetter(value[0]) && value[0] < 0x80 || strings.Contains(value, ": ") || strings.HasSuffix(value, ":") {
			return false
		}
	}
	return true
}

func isSpecialToYAML(r rune) bool {
	return r < ' ' || 0x7f <= r && r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || r == 0xfffe || r == 0xffff
}
