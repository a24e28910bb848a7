package facts

import (
	"fmt"
	"path"
	"strings"
)

// IsConverted reports whether a source of this name is turned into Markdown before it is read. The lines of that text mean nothing to a person.
func IsConverted(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".html", ".htm", ".eml", ".srt", ".vtt":
		return true
	}
	return IsPacked(name)
}

// IsPacked reports whether a source that is converted is not text to begin with.
func IsPacked(name string) bool {
	return strings.EqualFold(path.Ext(name), ".docx") || strings.EqualFold(path.Ext(name), ".pdf")
}

var rowName = pattern(`(?i)\.(?:csv|tsv|jsonl)#[^/]+$`)

// IsRow reports whether a name is that of one row of a file, as in orders.csv#3.
func IsRow(name string) bool { return strings.Contains(name, "#") && rowName().MatchString(name) }

// ReadAs returns a name whose extension is that of a source's text.
func ReadAs(name string) string {
	switch {
	case IsRow(name):
		return name + ".txt"
	case IsConverted(name):
		return name + ".md"
	}
	return name
}

// Landmark returns the line that says, in a converted source, where the text after it comes from. Where is "page N" or "at H:MM:SS".
func Landmark(where string) string { return "<!-- " + where + " -->" }

var landmark = pattern(`(?m)^<!-- (page \d+|at [\d:]+) -->$\n*`)

// WithoutLandmarks returns a source's text as a model is given it.
func WithoutLandmarks(name, text string) string {
	if !IsConverted(name) {
		return text
	}
	return landmark().ReplaceAllString(text, "")
}

// withWhere takes the landmarks out of a converted source's passages, and tells each other one its landmark, or else its heading.
func withWhere(text string, passages []Piece) (placed []Piece) {
	where, hasLandmarks := "", false
	for _, p := range passages {
		if match := landmark().FindStringSubmatch(text[p.Start:p.End]); match != nil && p.Kind == Markup {
			where, hasLandmarks = match[1], true
			continue
		} else if p.Kind == Heading && !hasLandmarks {
			where = fmt.Sprintf("under “%.60s”", p.Text)
		}
		p.Where = where
		placed = append(placed, p)
	}
	return placed
}

// Place says where a person can find some lines of a source, as in notes.md:3-5, or report.pdf, page 2. Where is that of their [Piece].
func Place(name string, from, to int, where string) string {
	switch {
	case where != "":
		return name + ", " + where
	case ReadAs(name) != name:
		return name
	case to > from:
		return fmt.Sprintf("%s:%d-%d", name, from, to)
	}
	return fmt.Sprint(name, ":", from)
}
