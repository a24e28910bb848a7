package main

import (
	"cmp"
	"fmt"
	"log"
	"regexp"
	"strconv"
	"strings"
)

// A prompt is a line of IFEval (Zhou et al. 2023).
type prompt struct {
	Key       int          `json:"key"`
	Text      string       `json:"prompt"`
	Kinds     []string     `json:"instruction_id_list"`
	Arguments []constraint `json:"kwargs"`
}

type constraint map[string]any

// A rule is a constraint as one line, and as a person would say it.
type rule struct {
	Expr        string `toml:"expr"`
	Description string `toml:"description"`
}

func printRules(file string) {
	for _, p := range readLines[prompt](file) {
		for i, r := range p.rules() {
			fmt.Printf("%d\t%s\t%s\n", p.Key, p.Kinds[i], cmp.Or(r.Expr, "needs a wasm checker"))
		}
	}
}

// rules returns a rule for each constraint. Its Expr is empty if one line cannot check the constraint.
func (p prompt) rules() (all []rule) {
	if len(p.Kinds) != len(p.Arguments) {
		log.Fatalf("the line with the key %d is not a prompt of IFEval", p.Key)
	}
	for i, kind := range p.Kinds {
		_, name, _ := strings.Cut(kind, ":")
		all = append(all, p.Arguments[i].rule(name))
	}
	return all
}

// join writes each value of a list in some form, with a separator between them.
func (c constraint) join(key, separator string, form func(string) string) string {
	var words []string
	values, _ := c[key].([]any)
	for _, value := range values {
		words = append(words, form(fmt.Sprint(value)))
	}
	return strings.Join(words, separator)
}

// rule returns the constraint as a rule of some kind. There is none for a reply's language, which needs a model of it,
// or for JSON inside a fence, which needs a parser that fails where fromJSON is an error.
func (c constraint) rule(kind string) rule {
	listed := func(key string) string { return c.join(key, ", ", strings.Clone) + "." }
	anyCase := func(key string) string { return matches("(?i)" + regexp.QuoteMeta(c.text(key))) }
	contains := func(word string) string { return "lower(raw) contains " + quote(strings.ToLower(word)) }
	paragraphs, nth, word := c.text("num_paragraphs"), c.text("nth_paragraph"), c.text("first_word")
	marker, mark, bullets := c.text("postscript_marker"), c.text("section_spliter"), c.text("num_bullets")
	request, ending := c.text("prompt_to_repeat"), c.text("end_phrase")
	return map[string]rule{
		"existence": {c.join("keywords", " and ", contains), "Use these words: " + listed("keywords")},
		"forbidden_words": {"not (raw matches " + quote(`(?i)\b(`+c.join("forbidden_words", "|", regexp.QuoteMeta)+`)\b`) + ")",
			"Never use these words: " + listed("forbidden_words")},
		"frequency":        c.bounded(anyCase("keyword"), "relation", "frequency", "Use the word "+quote(c.text("keyword"))+" %s times."),
		"letter_frequency": c.bounded(anyCase("letter"), "let_relation", "let_frequency", "Use the letter "+c.text("letter")+" %s times."),

		"number_words":     c.bounded("words", "relation", "num_words", "Write %s words."),
		"number_sentences": c.bounded("len(sentences)", "relation", "num_sentences", "Write %s sentences."),
		"number_paragraphs": {`count(split(raw, "***"), trim(#) != "") == ` + paragraphs,
			"Write exactly " + paragraphs + " paragraphs, with a line of *** between them."},
		"nth_paragraph_first_word": {
			fmt.Sprintf(`let parts = filter(split(raw, "\n\n"), trim(#) != ""); len(parts) == %s and parts[%s - 1] matches %s`,
				paragraphs, nth, quote(`(?i)^\s*['"]*`+regexp.QuoteMeta(word)+`([\s.,?!'"]|$)`)),
			fmt.Sprintf("Write exactly %s paragraphs, and start paragraph %s with the word %q.", paragraphs, nth, word)},

		"constrained_response": {"raw matches `My answer is (yes|no|maybe)\\.`",
			`Say "My answer is yes.", "My answer is no." or "My answer is maybe."`},
		"multiple_sections": c.bounded(matches(regexp.QuoteMeta(mark)+`\s?\d+`), "", "num_sections",
			"Write %s sections, marked "+mark+" 1, "+mark+" 2 and so on."),
		"number_bullet_lists": {matches(`(?m)^\s*(\*[^*]|-)`) + " == " + bullets,
			"Write exactly " + bullets + " bullet points, each starting with *."},
		"number_highlighted_sections": c.bounded(matches(`\*[^\n*]*[^\s*][^\n*]*\*`), "", "num_highlights",
			"Highlight %s phrases with asterisks, *like this*."),
		"title": {"raw matches `<<[^\\n]*[^\\s<>][^\\n]*>>`", "Give a title in double angular brackets, like <<A Short Title>>."},

		"no_comma":          {`not (raw contains ",")`, "Use no commas at all."},
		"english_lowercase": {`raw == lower(raw) and raw != upper(raw)`, "Write only in lowercase letters, with no capital letters."},
		"english_capital":   {`raw == upper(raw) and raw != lower(raw)`, "Write only in CAPITAL LETTERS."},
		"capital_word_frequency": c.bounded(matches(`\b[A-Z][A-Z0-9-]*\b`), "capital_relation", "capital_frequency",
			"Write %s words in ALL CAPITAL LETTERS."),
		"repeat_prompt": {"lower(trim(raw)) startsWith " + quote(strings.ToLower(request)),
			"Begin by repeating this request word for word: " + request},
		"two_responses": {`let parts = filter(map(split(raw, "******"), trim(#)), # != ""); len(parts) == 2 and parts[0] != parts[1]`,
			"Give two different responses, with ****** between them."},
		"number_placeholders": c.bounded(matches(`\[.*?\]`), "", "num_placeholders",
			"Include %s placeholders in square brackets, such as [name]."),
		"postscript": {"raw matches " + quote("(?i)"+strings.ReplaceAll(regexp.QuoteMeta(marker), `\.P`, `\.\s?P`)),
			"End with a postscript that starts with " + marker},
		"end_checker": {`lower(trim(trim(raw), "\"")) endsWith ` + quote(strings.ToLower(ending)), "End with exactly these words: " + ending},
		"quotation":   {"trim(raw) matches `(?s)^\".*\"$`", `Wrap the whole reply in double quotation marks, "like this".`},
	}[kind]
}

func (c constraint) text(key string) string { return strings.TrimSpace(fmt.Sprint(c[key])) }

// bounded compares a count with a limit. The description has a %s for it.
func (c constraint) bounded(count, relation, limit, description string) rule {
	operator, words := ">=", "at least "
	if c.text(relation) == "less than" {
		operator, words = "<", "fewer than "
	}
	return rule{count + " " + operator + " " + c.text(limit), strings.Replace(description, "%s", words+c.text(limit), 1)}
}

func matches(pattern string) string { return "count_matches(raw, " + quote(pattern) + ")" }

func quote(text string) string {
	if strings.Contains(text, `\`) && !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
