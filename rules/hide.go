package rules

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

// Identity returns a short text by which a finding is known again after its lines have moved. That is the source that it covers, if that is given.
// Otherwise it is what the rule expects of the whole document, or else the message without its numbers, which may be lines or counts.
func Identity(f api.Finding, source string) string {
	const longest = 100
	text := source
	if strings.TrimSpace(text) == "" && f.Unplaced && f.Expected != "" && f.Actual != "absent" {
		text = f.Expected
	}
	if text = strings.TrimSpace(text); text == "" {
		text = strings.Join(strings.FieldsFunc(f.Message, unicode.IsDigit), "#")
	}
	if strings.ContainsAny(text, "\r\n\t") || strings.Contains(text, "  ") {
		text = strings.Join(strings.Fields(text), " ")
	}
	if len(text) > longest && utf8.RuneCountInString(text) > longest {
		return string([]rune(text)[:longest]) + "… " + Digest([]byte(text))[:8]
	}
	return cmp.Or(text, "#")
}

// hide hands a result to the option Hide. The findings in a private file are known without its text.
func (c *check) hide(result *Result, ranges *ranger, private bool) {
	if c.Hide == nil || result.Status != Pass && result.Status != Fail {
		return
	}
	identities := make([]string, len(result.Findings))
	for i, f := range result.Findings {
		source := ""
		if !private && f.EndLine > 0 && f.Path == ranges.doc.Path {
			start := ranges.cursor.Offset(f.Line, f.Column)
			source = ranges.doc.Raw[start:max(start, ranges.cursor.Offset(f.EndLine, f.EndColumn))]
		}
		identities[i] = Identity(f, source)
	}
	c.Hide(result, identities)
	if len(result.Findings) == 0 {
		result.Status, result.URL = Pass, ""
	}
}
