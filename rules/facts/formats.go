package facts

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/wording"
)

var formats = map[string]string{
	".md": "markdown", ".markdown": "markdown", ".mdown": "markdown", ".mkd": "markdown", ".mdx": "mdx",
	".json": "json", ".yaml": "yaml", ".yml": "yaml", ".toml": "toml",
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

// Format names the format of a file, going by its extension.
func Format(name string) string { return cmp.Or(formats[extensionOf(name)], "text") }

// IsMarkdown reports whether a file's format is Markdown or MDX.
func IsMarkdown(name string) bool {
	format := Format(name)
	return format == "markdown" || format == "mdx"
}

// IsProse reports whether a file is Markdown, MDX or plain text, going by its name.
func IsProse(name string) bool { return IsMarkdown(name) || extensionOf(name) == ".txt" }

// Has reports whether the format of a file has a fact. One that it lacks is always empty.
func Has(name, fact string) bool {
	switch fact {
	case "path", "format", "sha256", "raw", "lines", "text", "words", "paragraphs", "sentences", "placeholders", "prose":
		return true
	case "data":
		return !IsMarkdown(name) && (Format(name) != "text" || dataformat.RowFormat(name) != "")
	}
	return IsMarkdown(name)
}

// IsConverted reports whether a source of this name is turned into Markdown before it is read. The line numbers of that
// text mean nothing to a person.
func IsConverted(name string) bool {
	return IsPacked(name) || slices.Contains([]string{".html", ".htm", ".eml", ".srt", ".vtt"}, extensionOf(name))
}

// IsPacked reports whether a converted source is a binary file.
func IsPacked(name string) bool { return extensionOf(name) == ".docx" || extensionOf(name) == ".pdf" }

var officeName = wording.Pattern(`(?i)\.(?:(?:doc|xls|ppt)x?|od[tsp]|epub)$`)

// IsOfficeFile reports whether a name is that of a binary document, which no model can write.
func IsOfficeFile(name string) bool { return IsPacked(name) || officeName().MatchString(name) }

var rowName = wording.Pattern(`(?i)\.(?:csv|tsv|jsonl)#[^/]+$`)

// IsRow reports whether a name stands for one row of a file, as orders.csv#3 does.
func IsRow(name string) bool { return strings.Contains(name, "#") && rowName().MatchString(name) }

// ReadAs returns a source's name with the extension of the format in which its text is read.
func ReadAs(name string) string {
	switch {
	case IsRow(name):
		return name + ".txt"
	case IsConverted(name):
		return name + ".md"
	}
	return name
}
