package vale

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"sluice.example/sluice/engine/internal/config"
)

const lineWidth = 110

// quote writes a text for an expression. Backquotes keep a pattern's backslashes as they are.
func quote(text string) string {
	if strings.ContainsAny(text, `\"`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return quoted
}

// list writes a short list on one line, and fills lines with a long one.
func list(elements []string) string {
	if line := strings.Join(elements, ", "); len(line) <= lineWidth-30 {
		return "[" + line + "]"
	}
	lines := []string{" "}
	for _, element := range elements {
		if last := lines[len(lines)-1]; len(last) > 1 && len(last)+len(element) > lineWidth {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += " " + element + ","
	}
	return "[\n" + strings.Join(lines, "\n") + "\n]"
}

func table(entries []string) string {
	if len(entries) == 1 {
		return "{" + entries[0] + "}"
	}
	return "{\n  " + strings.Join(entries, ",\n  ") + ",\n}"
}

func call(function, first, within string, options []string) string {
	args := []string{first}
	if within != "" {
		args = append(args, within)
	}
	if options != nil {
		args = append(args, "{"+strings.Join(options, ", ")+"}")
	}
	return function + "(" + strings.Join(args, ", ") + ")"
}

// TOML returns the pack, under a name. What was not carried over is in its comments.
func (s *Style) TOML(name string) []byte {
	out := []byte("# Made from a Vale style by `sluice import vale`. That style's licence covers these rules.\n")
	out = fmt.Appendf(out, "name = %s\n", tomlText(name))
	for _, r := range s.Rules {
		out = append(out, '\n')
		if note := r.note(); note != "" {
			out = fmt.Appendf(out, "# %s\n", strings.Map(withoutControl, note))
		}
		if r.Err != nil {
			continue
		}
		out = fmt.Appendf(out, "[%s]\n", toml.Key{"rules", r.Name})
		for _, pair := range [][2]string{
			{"description", r.Description}, {"severity", string(r.Severity)}, {"message", r.Message},
			{"url", r.URL}, {"vale", r.Vale}, {"expr", r.Expr},
		} {
			if pair[1] != "" {
				out = fmt.Appendf(out, "%s = %s\n", pair[0], tomlText(pair[1]))
			}
		}
		for i, texts := range [][]string{r.Files, r.Exclude, r.Ignore} {
			written := make([]string, len(texts))
			for j, text := range texts {
				written[j] = tomlText(text)
			}
			if len(texts) > 0 {
				out = fmt.Appendf(out, "%s = [%s]\n", []string{"files", "exclude", "ignore"}[i], strings.Join(written, ", "))
			}
		}
	}
	return out
}

func withoutControl(r rune) rune {
	if r != '\n' && unicode.IsControl(r) {
		return -1
	}
	return r
}

// tomlText writes a string with no escapes where TOML has a way to.
func tomlText(text string) string {
	needsEscapes := strings.Contains(text, "'''") || strings.HasPrefix(text, "\n") || strings.Map(withoutControl, text) != text
	switch {
	case needsEscapes, !strings.ContainsAny(text, "\\\"\n"):
		return config.Quote(text)
	case strings.ContainsAny(text, "'\n"):
		return "'''" + text + "'''"
	}
	return "'" + text + "'"
}
