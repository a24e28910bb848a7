package source

import (
	"strings"
	"unicode"

	"sluice.example/sluice/rules/wording"
)

// table returns rows as a Markdown table, with the first as its header.
func table(rows [][]string) string {
	var out strings.Builder
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	for i, row := range rows {
		if i == 0 { // Markdown drops the cells that the header lacks.
			row = append(row, make([]string, width-len(row))...)
		}
		for _, cell := range row {
			out.WriteString("| " + strings.ReplaceAll(squeeze(cell), "|", `\|`) + " ")
		}
		if out.WriteString("|\n"); i == 0 {
			out.WriteString(strings.Repeat("|---", width) + "|\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// joinLines joins a line to the one that it goes on from: with a space, except beside Chinese.
func joinLines(above, line string) string {
	isWide := func(r rune) bool {
		return unicode.Is(unicode.Han, r) || strings.ContainsRune("，。、；：！？（）", r)
	}
	if above == "" || isWide(wording.LastRune(above)) || isWide(wording.FirstRune(line)) {
		return above + line
	}
	return above + " " + line
}

var listItem = wording.Pattern(`^ *(?:-|\d+\.) `)

// joinBlocks parts blocks with an empty line, except the items of a list. An item with none above it loses its indent,
// which would make it code.
func joinBlocks(blocks []string) string {
	var out strings.Builder
	for i, block := range blocks {
		if i == 0 || !listItem().MatchString(blocks[i-1]) || !listItem().MatchString(block) {
			block = "\n" + strings.TrimLeft(block, " ")
		}
		out.WriteString(block + "\n")
	}
	return out.String()
}

// raised marks digits that stand above the line, which would otherwise join the figure before them.
func raised(text string) string {
	if unicode.IsDigit(wording.FirstRune(text)) {
		return "^" + text
	}
	return text
}
