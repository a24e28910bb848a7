package vale

import (
	"fmt"
	"slices"
	"strings"
)

// blocks is a set of the kinds of block that Vale's scopes tell apart. The first six are the levels of heading.
type blocks uint

const (
	headings  blocks = 1<<6 - 1
	paragraph blocks = 1 << (iota + 5)
	listed
	quoted
	headerCell
	bodyCell

	paragraphs = paragraph | listed | quoted
	cells      = headerCell | bodyCell
	allBlocks  = headings | paragraphs | cells

	everyBlock = "concat(headings, paragraphs, cells)"
)

var (
	blockScopes = map[string]blocks{
		"text": allBlocks, "heading": headings, "paragraph": paragraph, "list": listed, "blockquote": quoted,
		"table": cells, "table.header": headerCell, "table.cell": bodyCell,
		"heading.h1": 1, "heading.h2": 2, "heading.h3": 4, "heading.h4": 8, "heading.h5": 16, "heading.h6": 32,
	}
	otherScopes = map[string]string{
		"sentence": "sentences", "summary": "paragraphs", "raw": "raw", "link": "links", "alt": "images", "code": "code_spans",
		"strong": "filter(emphasis, .strong)", "emphasis": "filter(emphasis, not .strong)",
		"frontmatter": "filter(values(meta), type(#) == \"string\")",
	}
)

// scopeOf returns the expression for the facts that some scopes select, or "" for all the prose.
// Any of them may match, and within one, each part between & must.
func scopeOf(scopes []string) (string, error) {
	var selected blocks
	var lists []string
	for _, scope := range scopes {
		set, list, err := readScope(scope)
		if err != nil {
			return "", err
		} else if list != "" {
			lists = append(lists, list)
		}
		selected |= set
	}
	switch {
	case len(scopes) == 0, selected == allBlocks && lists == nil:
		return "", nil
	case slices.Contains(lists, "raw"):
		return "raw", nil
	}
	switch lists = append(lists, selected.lists()...); len(lists) {
	case 0:
		return "", fmt.Errorf("its scope %s selects nothing", strings.Join(scopes, ", "))
	case 1:
		return lists[0], nil
	}
	return "concat(" + strings.Join(lists, ", ") + ")", nil
}

// readScope returns a set of blocks, or else the expression for a list of other facts.
func readScope(scope string) (set blocks, list string, err error) {
	set = allBlocks
	for part := range strings.SplitSeq(scope, "&") {
		name, negated := strings.CutPrefix(strings.TrimSpace(part), "~")
		name = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(name, "text."), ".md"), ".mdx")
		some, isBlock := blockScopes[name]
		key, isKey := strings.CutPrefix(name, "frontmatter.")
		switch {
		case isBlock && negated:
			set &^= some
		case isBlock:
			set &= some
		case negated && slices.Contains([]string{"code", "raw", "alt", "frontmatter"}, name), negated && isKey: // These are no prose anyway.
		case !negated && list == "" && otherScopes[name] != "":
			list = otherScopes[name]
		case !negated && list == "" && isKey:
			list = "meta[" + quote(key) + `] ?? ""`
		default:
			return 0, "", fmt.Errorf("its scope %s has no counterpart", strings.TrimSpace(scope))
		}
	}
	switch {
	case list == "":
		return set, "", nil
	case list == "sentences": // Vale takes a heading or a cell for a sentence too.
		return set &^ paragraphs, filtered(list, set.nesting()), nil
	case list == "paragraphs":
		return 0, filtered(list, set.nesting()), nil
	case set != allBlocks:
		return 0, "", fmt.Errorf("its scope %s has no counterpart", strings.TrimSpace(scope))
	}
	return 0, list, nil
}

func filtered(list, test string) string {
	if test == "" {
		return list
	}
	return "filter(" + list + ", " + test + ")"
}

// nesting returns the test for the paragraphs in the set, or "" if all are.
func (b blocks) nesting() string {
	return map[blocks]string{
		0: "false", paragraph: ".depth == 0 and not .quoted", listed: ".depth > 0", quoted: ".quoted",
		paragraph | listed: "not .quoted", paragraph | quoted: ".depth == 0", listed | quoted: ".depth > 0 or .quoted",
	}[b&paragraphs]
}

func (b blocks) lists() (lists []string) {
	var levels []string
	for level := range 6 {
		if b&(1<<level) != 0 {
			levels = append(levels, fmt.Sprint(level+1))
		}
	}
	if len(levels) == 6 {
		lists = append(lists, "headings")
	} else if levels != nil {
		lists = append(lists, "filter(headings, .level in ["+strings.Join(levels, ", ")+"])")
	}
	if b&paragraphs != 0 {
		lists = append(lists, filtered("paragraphs", b.nesting()))
	}
	if b&cells != 0 {
		lists = append(lists, filtered("cells", map[blocks]string{headerCell: ".header", bodyCell: "not .header"}[b&cells]))
	}
	return lists
}
