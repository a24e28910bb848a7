package prompt

import (
	"encoding/json"
	"slices"
	"strings"
)

// Unwrap returns a reply less its thinking and any fence around the whole of it.
func Unwrap(reply, format string) string {
	reply = strings.ReplaceAll(strings.ToValidUTF8(reply, ""), "\x00", "")
	reply = strings.ReplaceAll(reply, "\r\n", "\n")
	return strings.TrimSpace(unfence(strings.TrimSpace(Unmark(Unthink(reply))), format))
}

// DecodeJSON reads the first JSON object in a reply, whatever the model has said around it.
func DecodeJSON(reply string, into any) error {
	reply = Unwrap(reply, "json")
	return json.NewDecoder(strings.NewReader(reply[max(0, strings.IndexByte(reply, '{')):])).Decode(into)
}

// thinkingTags are the pairs of tags in which models write their reasoning.
var thinkingTags = [][2]string{{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"[THINK]", "[/THINK]"}}

// OpensThinking reports whether a reply starts with a tag that opens reasoning.
func OpensThinking(reply string) bool {
	return slices.ContainsFunc(thinkingTags, func(tags [2]string) bool { return strings.HasPrefix(strings.TrimSpace(reply), tags[0]) })
}

// ClosesThinking reports whether a reply has a tag that closes reasoning.
func ClosesThinking(reply string) bool {
	return slices.ContainsFunc(thinkingTags, func(tags [2]string) bool { return strings.Contains(reply, tags[1]) })
}

// Unthink removes a model's reasoning. Some templates put the opening tag in the prompt, so it may be missing.
func Unthink(reply string) string {
	for _, tags := range thinkingTags {
		opened := strings.HasPrefix(strings.TrimSpace(reply), tags[0])
		before, after, closed := strings.Cut(reply, tags[1])
		quoted := strings.Count(before, "`")%2 == 1 // The document speaks of the tag.
		switch {
		case opened && !closed:
			return ""
		case opened || closed && !quoted && !strings.Contains(before, tags[0]):
			return Unthink(after)
		case closed && !quoted:
			start, _, _ := strings.Cut(before, tags[0])
			return start + Unthink(after)
		}
	}
	return reply
}

// unfence removes a fence around the document, with a line of chatter before and after it.
func unfence(reply, format string) string {
	lines := strings.Split(reply, "\n")
	open := slices.IndexFunc(lines, IsFence)
	if open < 0 {
		return reply
	}
	opener := strings.TrimSpace(lines[open])
	language := strings.ToLower(strings.Trim(opener, "`~ "))
	prose := format == "markdown" || format == "mdx"
	named := slices.Contains([]string{"markdown", "md", "mdx"}, language) || !prose && language != ""
	if !named && language != "" && language != "text" {
		return reply
	}
	closer := len(lines) - 1
	for closer > open && !IsFence(lines[closer]) {
		closer--
	}
	inner := lines[open+1 : max(closer, open+1)]
	if closer == open || !balanced(inner, opener) {
		if named && open == 0 { // The tag is never closed.
			return strings.Join(lines[1:], "\n")
		}
		return reply
	}
	before, after := strings.Join(lines[:open], "\n"), strings.Join(lines[closer+1:], "\n")
	outside := strings.TrimSpace(before + after)
	if outside == "" || named && isChatter(before) && isChatter(after) && len(outside) < len(reply)/2+100 {
		return strings.Join(inner, "\n")
	}
	return reply
}

// IsFence reports whether a line of a raw reply opens or closes a code block.
func IsFence(line string) bool {
	return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}

// balanced reports whether the fences inside an outer one pair up among
// themselves. If not, the reply merely starts and ends with code.
func balanced(lines []string, opener string) bool {
	fence := opener[:len(opener)-len(strings.TrimLeft(opener, opener[:1]))]
	inner := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.HasPrefix(line, fence) })
	bare := opener == fence
	return len(inner)%2 == 0 && (len(inner) == 0 || !bare || strings.TrimSpace(inner[0]) != fence)
}

func isChatter(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) < 300 && !strings.Contains(text, "\n\n") && !strings.HasPrefix(text, "#")
}

// Loops reports whether a text ends in one stretch said over and over.
func Loops(text string) bool {
	const probe, shortest, longestPeriod = 24, 400, 2000
	if len(text) < shortest {
		return false
	}
	from := max(0, len(text)-longestPeriod)
	at := strings.LastIndex(text[from:len(text)-1], text[len(text)-probe:])
	period := len(text) - probe - from - at
	span := max(3*period, shortest)
	return at >= 0 && span <= len(text) && text[len(text)-span:len(text)-period] == text[len(text)-span+period:]
}
