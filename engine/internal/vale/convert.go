package vale

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice.example/sluice/rules/wording"
)

// A conversion sets a rule's expression and message.
type conversion func(r *Rule, d *definition, within string) error

// conversions has one for each of Vale's kinds of rule.
var conversions = map[string]conversion{
	"existence": existence, "substitution": substitution, "occurrence": occurrence, "repetition": repetition,
	"consistency": consistency, "conditional": conditional, "capitalization": capitalization,
}

// verbatim has the options under which a pattern matches just as it is written.
var verbatim = []string{"match_case: true", "whole_words: false"}

var errNoPatterns = errors.New("it has no patterns")

// matching returns the options that make patterns match as Vale's do. Vale's exceptions keep their case in any rule.
func (d *definition) matching(wholeWords bool) (options []string) {
	if !d.Ignorecase {
		options = append(options, "match_case: true")
	}
	if !wholeWords {
		options = append(options, "whole_words: false")
	}
	exceptions := quoteAll(d.Exceptions)
	for i, exception := range d.Exceptions {
		if d.Ignorecase && !strings.HasPrefix(exception, "(?i)") {
			exceptions[i] = quote("(?-i)" + exception)
		}
	}
	if len(exceptions) > 0 {
		options = append(options, "except: "+list(exceptions))
	}
	return options
}

// spaceAtEdge matches a token that starts or ends with no word. Vale wants a word to touch it there, as Sluice does not.
var spaceAtEdge = wording.Pattern(`^(?:\\s| )|(?:\\s[*+?]?| )$`)

func existence(r *Rule, d *definition, within string) error {
	patterns, wholeWords := slices.Clone(d.Tokens), !d.Nonword
	for i, token := range patterns {
		if wholeWords && spaceAtEdge().MatchString(token) {
			patterns[i] = `\b(?:` + token + `)\b`
		}
	}
	if raw := strings.Join(d.Raw, ""); raw != "" {
		tokens := ""
		if len(d.Tokens) > 0 {
			tokens = "(?:" + strings.Join(d.Tokens, "|") + ")"
		}
		if tokens != "" && wholeWords {
			tokens = `\b` + tokens + `\b`
		}
		patterns, wholeWords = texts{raw + tokens}, false
		if d.Append {
			patterns = texts{tokens + raw}
		}
	}
	if len(patterns) == 0 {
		return errNoPatterns
	}
	r.Message = message(d.Message, "{actual}")
	r.Expr = call("avoid", list(quoteAll(patterns)), within, d.matching(wholeWords))
	switch params := d.Action.Params; {
	case d.Action.Name == "replace" && len(params) == 1:
		var entries []string
		for _, pattern := range patterns {
			entries = append(entries, quote(pattern)+": "+choices(params, false))
		}
		r.Expr = call("prefer", table(entries), within, d.matching(wholeWords))
		r.Message = message(d.Message, "{actual}", "{expected}")
	case d.Action.Name != "":
		r.Lost = append(r.Lost, "its action "+d.Action.Name)
	}
	return nil
}

// pairs returns the keys and values of a YAML mapping, or of a list of them, in the order of the file.
func pairs(node *yaml.Node) (all [][2]string) {
	for i, element := range node.Content {
		if node.Kind == yaml.SequenceNode {
			all = append(all, pairs(resolved(element))...)
		} else if i%2 == 1 {
			all = append(all, [2]string{resolved(node.Content[i-1]).Value, resolved(element).Value})
		}
	}
	return all
}

var (
	alternative = wording.Pattern(`(?:\\\||[^|])+`)
	// A replacement with any of these is a pattern or a hint, such as pilot(s), and cannot be put in the text.
	notPlain = wording.Pattern(`[()\[\]<>*?\\/]|\.\.\.|…| or `)
	dollars  = wording.Pattern(`\$(?:\$|\d|\{\d\})?`)
)

// choices writes replacements. One that is plain is written alone, so that fix applies it.
// Others are a list, for a person to choose from.
func choices(all []string, advice bool) string {
	all = slices.Clone(all)
	doubleBare := func(dollar string) string { return "$" + cmp.Or(dollar[1:], "$") }
	for i, choice := range all {
		all[i] = dollars().ReplaceAllStringFunc(strings.ReplaceAll(choice, `\|`, "|"), doubleBare)
	}
	if len(all) == 1 && !advice && !notPlain().MatchString(all[0]) {
		return quote(all[0])
	}
	return "[" + strings.Join(quoteAll(all), ", ") + "]"
}

func substitution(r *Rule, d *definition, within string) error {
	var entries []string
	for _, pair := range pairs(&d.Swap) {
		replacements := alternative().FindAllString(pair[1], -1)
		if replacements == nil || strings.ContainsAny(pair[1], "([") && strings.Contains(pair[1], "(?") {
			replacements = []string{pair[1]}
		}
		// Without that action, Vale's styles often hold advice in place of a replacement, or a pattern of the forms that are right.
		if _, err := regexp.Compile(pair[1]); err == nil && d.Action.Name != "replace" && strings.ContainsAny(pair[1], `[\?`) {
			d.Exceptions = append(d.Exceptions, pair[1])
		}
		entries = append(entries, quote(pair[0])+": "+choices(replacements, d.Action.Name != "replace"))
	}
	if entries == nil {
		return errNoPatterns
	}
	options := d.matching(!d.Nonword)
	if d.Ignorecase && d.Other["capitalize"] != true {
		options = append(options, "exact: true")
	}
	r.Expr, r.Message = call("prefer", table(entries), within, options), message(d.Message, "{expected}", "{actual}")
	return nil
}

func occurrence(r *Rule, d *definition, within string) error {
	var bound string
	switch {
	case d.Token == "":
		return errNoPatterns
	case d.Max > 0 && d.Min == 0:
		bound = fmt.Sprint("<= ", d.Max)
	case d.Max > 0:
		bound = fmt.Sprintf("in %d..%d", d.Min, d.Max)
	case d.Min > 0:
		bound = fmt.Sprint(">= ", d.Min)
	default:
		return errors.New("it has neither min nor max")
	}
	r.Expr, r.Message = each(within, quote(d.Token), d.matching(false), bound), message(d.Message, "{actual}")
	return nil
}

// each returns an expression that bounds the matches in each element of a scope.
func each(within, pattern string, options []string, bound string) string {
	if within == "raw" || within == "text" {
		return fmt.Sprintf("len(%s) %s", call("found", pattern, within, options), bound)
	}
	return fmt.Sprintf("all(%s, len(%s) %s)", cmp.Or(within, everyBlock), call("found", pattern, "#", options), bound)
}

func repetition(r *Rule, d *definition, within string) error {
	if len(d.Tokens) == 0 {
		return errNoPatterns
	}
	token := "(?:" + strings.Join(d.Tokens, "|") + ")"
	first, again := "(?<word>"+token+")", ` +\k<word>`
	if d.Alpha {
		first = "(?=" + token + `)(?<word>\p{L}+)`
	}
	if d.Max > 0 {
		again = fmt.Sprintf("(?:%s){%d}", again, d.Max+1)
	}
	r.Expr = call("avoid", quote("(?<!"+token+")"+first+again+"(?!"+token+")"), within, d.matching(true))
	r.Message = message(d.Message, `{split(.text, " ")[0]}`)
	return nil
}

func consistency(r *Rule, d *definition, within string) error {
	var lists []string
	for _, pair := range pairs(&d.Either) {
		lists = append(lists, "["+quote(pair[0])+", "+quote(pair[1])+"]")
	}
	if lists == nil {
		return errNoPatterns
	}
	r.Expr, r.Message = call("consistent", list(lists), within, d.matching(!d.Nonword)), message(d.Message, "{actual}")
	return nil
}

var group = wording.Pattern(`(?:^|[^\\])\((?:[^?]|\?P?<\w)`)

func conditional(r *Rule, d *definition, within string) error {
	if d.First == "" || d.Second == "" {
		return errNoPatterns
	}
	d.Ignorecase = false // Vale does nothing with it here.
	options := d.matching(false)
	if group().MatchString(d.Second) {
		options = append([]string{"defined_by: " + quote(d.Second)}, options...)
	} else { // It need only be in the same block.
		within = filtered(cmp.Or(within, everyBlock), "len("+call("found", quote(d.Second), "#", verbatim)+") == 0")
	}
	r.Expr, r.Message = call("avoid", quote(d.First), within, options), message(d.Message, "{actual}")
	return nil
}

func capitalization(r *Rule, d *definition, within string) error {
	style, isStyle := map[string]string{"$title": "title", "$sentence": "sentence", "$lower": "lower", "$upper": "upper"}[d.Match]
	if d.Match == "" {
		return errNoPatterns
	} else if !isStyle {
		r.Expr = each(within, list(quoteAll(append([]string{d.Match}, d.Exceptions...))), verbatim, "> 0")
		r.Message = message(d.Message, "{.text}", d.Match)
		return nil
	}
	var options []string
	if style == "title" || style == "sentence" {
		options = append(options, "share: "+strconv.FormatFloat(cmp.Or(d.Threshold, 0.8), 'f', -1, 64))
	}
	if style == "title" && strings.EqualFold(d.Style, "chicago") {
		style = "chicago"
	}
	if len(d.Indicators) > 0 {
		options = append(options, "after: "+list(quoteAll(d.Indicators)))
	}
	if len(d.Exceptions) > 0 {
		options = append(options, "except: "+list(quoteAll(d.Exceptions)))
	}
	r.Expr, r.Message = call("capitalized", quote(style), cmp.Or(within, "text"), options), message(d.Message, "{actual}", "{expected}")
	return nil
}

var verb = wording.Pattern(`%(?:\[(\d)\])?([sdvq%])`)

// message puts values in place of the verbs of a format, in their order. Its own braces stay text.
func message(format string, values ...string) string {
	next := 0
	return strings.TrimSpace(verb().ReplaceAllStringFunc(strings.ReplaceAll(format, "{", `{"{"}`), func(found string) string {
		parts := verb().FindStringSubmatch(found)
		if parts[2] == "%" {
			return "%"
		} else if n, err := strconv.Atoi(parts[1]); err == nil {
			next = max(0, n-1)
		}
		next++
		return values[min(next, len(values))-1]
	}))
}
