package rules

import (
	"cmp"
	"hash/crc32"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

// Identity returns a short text by which a finding is known again after its lines have moved.
// That is the source that it covers, if that is given.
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
	text = unwrapped(text)
	if len(text) > longest && utf8.RuneCountInString(text) > longest {
		return string([]rune(text)[:longest]) + "… " + Digest([]byte(text))[:8]
	}
	return cmp.Or(text, "#")
}

// unwrapped returns a text that is the same wherever its lines are broken. Beside Chinese, a break stands for no space.
func unwrapped(text string) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(text) {
		last, _ := utf8.DecodeLastRuneInString(out.String())
		first, _ := utf8.DecodeRuneInString(word)
		if out.Len() > 0 && !isUnspaced(last) && !isUnspaced(first) {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return out.String()
}

func isUnspaced(r rune) bool { return api.Unspaced(r) || r >= '\u3000' && unicode.IsPunct(r) }

// A Fingerprint is how a finding is known again after its file has been edited.
type Fingerprint struct {
	// Text is its [Identity].
	Text string
	// Before and After are hashes of a little of the source on each side, or zero. They tell apart findings that have one text.
	Before, After uint16
	// Over is by how many a count misses its limit, or else zero.
	Over int
	// IsOpen says that its checker may have given no end, so that Text stops wherever the line is wrapped.
	IsOpen bool
}

// hashBeside hashes the nearest bytes that are not white space, from an offset on, in the direction 1 or -1.
func hashBeside(source string, at, direction int) uint16 {
	const wanted, farthest = 16, 200
	near := make([]byte, 0, wanted)
	for i := at; 0 <= i && i < len(source) && len(near) < wanted && (i-at)*direction < farthest; i += direction {
		if source[i] > ' ' {
			near = append(near, source[i])
		}
	}
	return uint16(crc32.ChecksumIEEE(near))
}

// fingerprints returns one for each finding, if the option Hide is set. The findings in a private file are known without its text.
func (c *check) fingerprints(result Result, ranges *locator, private bool) []Fingerprint {
	if c.Hide == nil {
		return nil
	}
	prints := make([]Fingerprint, len(result.Findings))
	for i, f := range result.Findings {
		source := ""
		if !private && f.EndLine > 0 && f.Path == ranges.doc.Path {
			start := ranges.cursor.Offset(f.Line, f.Column)
			end := max(start, ranges.cursor.Offset(f.EndLine, f.EndColumn))
			source = ranges.doc.Raw[start:end]
			prints[i].Before, prints[i].After = hashBeside(ranges.doc.Raw, start-1, -1), hashBeside(ranges.doc.Raw, end, 1)
			prints[i].IsOpen = ranges.isSandboxed && f.Target.Line == 0 && f.EndLine == f.Line && f.EndColumn == ranges.lineEnd(f.Line)
			if f.Target.Line > 0 && !strings.Contains(source, f.Actual) { // The link's target is defined elsewhere.
				source += " " + f.Actual
			}
		}
		prints[i].Text, prints[i].Over = Identity(f, source), max(f.Excess, f.Shortfall)
	}
	return prints
}

// hide hands a result that passed or failed to the option Hide.
func (c *check) hide(j *rawResult) {
	if c.Hide == nil || j.Status != Pass && j.Status != Fail {
		return
	}
	if c.Hide(&j.Result, j.Prints); len(j.Findings) == 0 {
		j.Status, j.URL = Pass, ""
	}
}
