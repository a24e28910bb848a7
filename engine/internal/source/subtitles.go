package source

import (
	"errors"
	"html"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

var (
	// cue matches the line of times that SubRip and WebVTT share, and the text up to the next empty line.
	cue    = wording.Pattern(`(?m)^[ \t]*((?:\d+:)?\d\d:\d\d)[.,]\d+ *--> *\d.*((?:\n.+)*)`)
	voice  = wording.Pattern(`<v(?:\.[^ >]*)? ([^>]+)>`)
	cueTag = wording.Pattern(`</?[\w:.][^<>]*>|\{\\[^}]*\}`)
)

// longestSpeech is in bytes. It ends a paragraph of captions that have no full stops.
const longestSpeech = 400

// readSubtitles joins cues into sentences. Each paragraph follows a landmark with the time at which it starts.
func readSubtitles(f file) (string, error) {
	text, err := f.text()
	if err != nil {
		return "", err
	}
	lines := strings.Split(facts.UnixLines(text), "\n")
	for i, line := range lines {
		if line != " " || i == 0 || !strings.Contains(lines[i-1], "-->") { // Rolling captions open a cue with one space.
			lines[i] = strings.TrimSpace(line)
		}
	}
	cues := cue().FindAllStringSubmatch(strings.Join(lines, "\n"), -1)
	if cues == nil {
		return "", errors.New("it has no cue, such as 00:00:01,000 --> 00:00:04,000; if it is plain text, give its name the extension .txt")
	}
	var blocks []string
	previous, speaker := "", ""
	for _, c := range cues {
		isNewCue := true
		for line := range strings.Lines(c[2]) {
			line = squeeze(html.UnescapeString(cueTag().ReplaceAllString(voice().ReplaceAllString(line, "$1: "), "")))
			if line == "" || line == previous { // Rolling captions show each line twice.
				continue
			}
			previous = line
			last := len(blocks) - 1
			isOpen := last >= 0 && !wording.IsEnded(blocks[last]) && len(blocks[last]) <= longestSpeech
			if rest, isSame := strings.CutPrefix(line, speaker+": "); isSame && isOpen {
				line = rest
			} else if facts.OpensWithLabel(line) {
				speaker, _, _ = strings.Cut(line, ": ")
			}
			switch {
			case !isOpen || facts.OpensWithLabel(line) || strings.HasPrefix(line, "- "):
				blocks = append(blocks, facts.Landmark("at", c[1]), strings.TrimPrefix(line, "- "))
			case isNewCue: // Chinese captions have no commas, and a cue's end stands for one.
				blocks[last] += " " + line
			default:
				blocks[last] = joinLines(blocks[last], line)
			}
			isNewCue = false
		}
	}
	return strings.Join(blocks, "\n\n"), nil
}
