package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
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

func readPrompts(file string) (all []prompt, err error) {
	in, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("name IFEval's input_data.jsonl: %w", err)
	}
	defer in.Close()
	for decoder := json.NewDecoder(in); ; {
		var p prompt
		if err := decoder.Decode(&p); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil || len(p.Kinds) != len(p.Arguments) {
			return nil, fmt.Errorf("%s:%d: this is not a prompt of IFEval", file, len(all)+1)
		}
		all = append(all, p)
	}
}

func printRules(file string) error {
	all, err := readPrompts(file)
	for _, p := range all {
		for i, kind := range p.Kinds {
			if r := convert(kind, p.Arguments[i]); r.Expr != "" {
				fmt.Printf("%d\t%s\t%s\n", p.Key, kind, r.Expr)
			} else {
				fmt.Printf("%d\t%s\tneeds a wasm checker\n", p.Key, kind)
			}
		}
	}
	return err
}

func (c constraint) text(key string) string { return strings.TrimSpace(fmt.Sprint(c[key])) }

func (c constraint) list(key string) (words []string) {
	values, _ := c[key].([]any)
	for _, value := range values {
		words = append(words, fmt.Sprint(value))
	}
	return words
}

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

func convert(kind string, c constraint) rule {
	group, name, _ := strings.Cut(kind, ":")
	switch group {
	case "keywords":
		return convertKeywords(name, c)
	case "length_constraints":
		return convertLength(name, c)
	case "detectable_format":
		return convertFormat(name, c)
	}
	switch name {
	case "no_comma":
		return rule{`not (raw contains ",")`, "Use no commas at all."}
	case "english_lowercase":
		return rule{`raw == lower(raw) and raw != upper(raw)`, "Write only in lowercase letters, with no capital letters."}
	case "english_capital":
		return rule{`raw == upper(raw) and raw != lower(raw)`, "Write only in CAPITAL LETTERS."}
	case "capital_word_frequency":
		return c.bounded(matches(`\b[A-Z][A-Z0-9-]*\b`), "capital_relation", "capital_frequency", "Write %s words in ALL CAPITAL LETTERS.")
	case "repeat_prompt":
		return rule{"lower(trim(raw)) startsWith " + quote(strings.ToLower(c.text("prompt_to_repeat"))), "Begin by repeating this request word for word: " + c.text("prompt_to_repeat")}
	case "two_responses":
		return rule{`let parts = filter(map(split(raw, "******"), trim(#)), # != ""); len(parts) == 2 and parts[0] != parts[1]`, "Give two different responses, with ****** between them."}
	case "number_placeholders":
		return c.bounded(matches(`\[.*?\]`), "", "num_placeholders", "Include %s placeholders in square brackets, such as [name].")
	case "postscript":
		marker := c.text("postscript_marker")
		return rule{"raw matches " + quote("(?i)"+strings.ReplaceAll(regexp.QuoteMeta(marker), `\.P`, `\.\s?P`)), "End with a postscript that starts with " + marker}
	case "end_checker":
		return rule{`lower(trim(trim(raw), "\"")) endsWith ` + quote(strings.ToLower(c.text("end_phrase"))), "End with exactly these words: " + c.text("end_phrase")}
	case "quotation":
		return rule{"trim(raw) matches `(?s)^\".*\"$`", `Wrap the whole reply in double quotation marks, "like this".`}
	}
	return rule{} // Telling a language needs a model of it.
}

func convertKeywords(name string, c constraint) rule {
	var parts []string
	switch name {
	case "existence":
		for _, word := range c.list("keywords") {
			parts = append(parts, "lower(raw) contains "+quote(strings.ToLower(word)))
		}
		return rule{strings.Join(parts, " and "), "Use these words: " + strings.Join(c.list("keywords"), ", ") + "."}
	case "forbidden_words":
		for _, word := range c.list("forbidden_words") {
			parts = append(parts, regexp.QuoteMeta(word))
		}
		return rule{"not (raw matches " + quote(`(?i)\b(`+strings.Join(parts, "|")+`)\b`) + ")", "Never use these words: " + strings.Join(c.list("forbidden_words"), ", ") + "."}
	case "frequency":
		return c.bounded(matches("(?i)"+regexp.QuoteMeta(c.text("keyword"))), "relation", "frequency", "Use the word "+quote(c.text("keyword"))+" %s times.")
	case "letter_frequency":
		return c.bounded(matches("(?i)"+regexp.QuoteMeta(c.text("letter"))), "let_relation", "let_frequency", "Use the letter "+c.text("letter")+" %s times.")
	}
	return rule{}
}

func convertLength(name string, c constraint) rule {
	paragraphs := c.text("num_paragraphs")
	switch name {
	case "number_words":
		return c.bounded("words", "relation", "num_words", "Write %s words.")
	case "number_sentences":
		return c.bounded("len(sentences)", "relation", "num_sentences", "Write %s sentences.")
	case "number_paragraphs":
		return rule{`count(split(raw, "***"), trim(#) != "") == ` + paragraphs, "Write exactly " + paragraphs + " paragraphs, with a line of *** between them."}
	case "nth_paragraph_first_word":
		nth, word := c.text("nth_paragraph"), c.text("first_word")
		return rule{
			fmt.Sprintf(`let parts = filter(split(raw, "\n\n"), trim(#) != ""); len(parts) == %s and parts[%s - 1] matches %s`, paragraphs, nth, quote(`(?i)^\s*['"]*`+regexp.QuoteMeta(word)+`([\s.,?!'"]|$)`)),
			fmt.Sprintf("Write exactly %s paragraphs, and start paragraph %s with the word %q.", paragraphs, nth, word),
		}
	}
	return rule{}
}

func convertFormat(name string, c constraint) rule {
	switch name {
	case "constrained_response":
		return rule{"raw matches `My answer is (yes|no|maybe)\\.`", `Say "My answer is yes.", "My answer is no." or "My answer is maybe."`}
	case "multiple_sections":
		mark := c.text("section_spliter")
		return c.bounded(matches(regexp.QuoteMeta(mark)+`\s?\d+`), "", "num_sections", "Write %s sections, marked "+mark+" 1, "+mark+" 2 and so on.")
	case "number_bullet_lists":
		return rule{matches(`(?m)^\s*(\*[^*]|-)`) + " == " + c.text("num_bullets"), "Write exactly " + c.text("num_bullets") + " bullet points, each starting with *."}
	case "number_highlighted_sections":
		return c.bounded(matches(`\*[^\n*]*[^\s*][^\n*]*\*`), "", "num_highlights", "Highlight %s phrases with asterisks, *like this*.")
	case "title":
		return rule{"raw matches `<<[^\\n]*[^\\s<>][^\\n]*>>`", "Give a title in double angular brackets, like <<A Short Title>>."}
	}
	return rule{} // JSON inside a fence needs a parser that fails, where fromJSON is an error
}
