package wording

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/rules/api"
)

type kind int

const (
	content   kind = iota // may give way to a synonym
	weak                  // may go, or give way to a word of content
	name                  // capitalised within a sentence
	literal               // code, a flag, a path or an address
	figure                // a number, in digits or words
	qualifier             // one of qualifiers
)

// A token is a piece of a sentence that bears on what it says.
type token struct {
	kind      kind
	key, text string
	negated   bool
}

// qualifiers are words whose loss, gain or swap changes a fact. Each line is
// one meaning, named by its first spelling. A longer spelling comes before one that starts it.
var qualifiers = []string{
	`at most|up to|no (?:more|longer) than|max|maximum|最多|至多|不超过`, `no longer|不再`,
	`at least|min|minimum|or (?:later|more|newer|higher|above)|至少|最少`,
	`not|no|never|none|nothing|nobody|neither|nor|without|lacks?|unable|unaware|不|没|无|未|勿|禁止`,
	`over|more than|above|exceed\w*|超过|以上`, `under|less than|fewer than|below|以下|少于`, `instead|rather than|而非`,
	`about|roughly|approximately|around|approx|nearly|大约|约|左右`, `only|sole|solely|exclusively|只|仅`, `always|总是|始终`,
	`before|preceding|prior to|ahead|in advance|beforehand|之前|以前`, `after|afterwards?|之后|以后`, `until|直到`, `unless|except|除非`,
	`if|when|whenever|in case|如果|若`, `such as|for example|for instance|e\.g|like|including|例如|比如`, `default|defaults|默认`,
	`must|needs?|needed|requir\w+|necessary|ha(?:ve|s) to|必须|需要`, `should|ought|应`, `will|planned|plans|计划`,
	`faster|quicker|更快`, `slower|更慢`, `larger|bigger|更大`, `smaller|更小`, `older|old|旧`, `newer|new|新`, `exact|exactly|precise|precisely`,
	`first|首先`, `last|final|finally|最后`, `again|再次`, `increas\w+|rais\w+|增加`, `decreas\w+|reduc\w+|lower\w*|减少`,
	`fixed|fix|fixes|resolved|corrected|修复`, `removed|removes?|dropped|drops?|移除`, `on by|enabled?|启用`, `off|disabled?|禁用`,
	`percent|per cent`, `milliseconds?|毫秒`, `seconds?|秒`, `minutes?|分钟`, `hours?|小时`, `days?|daily|天`, `weeks?|weekly|周`, `months?|monthly|月`, `years?|yearly|年`, `times|倍`,
}

var (
	// light words carry the grammar. A writer may add or drop them.
	light = strings.Fields(`a an the and or but so as at be being by could do does did each every all any for from how in into
		is are was were it its itself of on onto that their them then there these they this those to with within which who whom whose what where while
		you your we our us he she his her also both either because since thus therefore however now currently already might
		making form format out up per via through during than own one s t ll re ve
		occur occurs occurred happen happens happened cause causes caused causing resulting due option flag version issue problem 问 题 时
		的 了 是 在 和 与 及 会 将 被 把 也 都 其 该 这 那 个 它 就 并 且 而 为 中 由 对 可 以 能 一`)
	weakWords   = strings.Fields("has have had been make makes made use uses used using get gets got go goes take takes still so can may very just simply")
	numberWords = strings.Fields("zero _ two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty")
	bigNumbers  = strings.Fields("thirty forty fifty sixty seventy eighty ninety hundred thousand million billion half twice 二 两 三 四 五 六 七 八 九 十 百 千 万 亿")
	clauseWords = strings.Fields("but because so which while since although though however making")
	contraction = strings.NewReplacer("cannot", "can not", "can't", "can not", "won't", "not", "n't", " not", "n’t", " not", "%", " percent ")

	// The groups are a literal, a figure, a word or mark, and then each of qualifiers.
	scanner = sync.OnceValue(func() *regexp.Regexp {
		var groups []string
		for _, spellings := range qualifiers {
			latin, han := spellings, `[^\s\S]`
			if at := strings.IndexFunc(spellings, api.Unspaced); at > 0 {
				latin, han = spellings[:at-1], spellings[at:]
			}
			groups = append(groups, `((?i:`+latin+`)\b|`+han+`)`)
		}
		return regexp.MustCompile("(`[^`]+`|https?://[^\\s)>]*[^\\s)>.,]|\\B--?[a-zA-Z][\\w-]*|\\b[a-zA-Z]\\w+(?:[_/.@]\\w+)+)|((?:\\B-)?\\d+(?:[.,:]\\d+)*)|" +
			strings.Join(groups, "|") + `|([\p{Han}\p{Hiragana}\p{Katakana}]|[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}][^\PL\p{Han}\p{Hiragana}\p{Katakana}]*\d*|[,;:.!?()，；：。！？])`)
	})
)

func tokensOf(text string) (tokens []token) {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 { // the odd ones are code
		parts[i] = contraction.Replace(parts[i])
	}
	text = strings.Join(parts, "`")
	negated, opening := false, true
	for _, groups := range scanner().FindAllStringSubmatch(text, -1) {
		t, group := token{text: groups[0]}, 1+slices.IndexFunc(groups[1:], func(g string) bool { return g != "" })
		first, _ := utf8.DecodeRuneInString(t.text)
		switch word := strings.ToLower(t.text); {
		case group == 1:
			t.kind, t.key = literal, t.text
		case group == 2:
			t.kind, t.key = figure, strings.ReplaceAll(t.text, ",", "")
		case group < len(groups)-1:
			t.kind = qualifier
			t.key, _, _ = strings.Cut(qualifiers[group-3], "|")
		case unicode.IsPunct(first) || slices.Contains(clauseWords, word):
			if negated, opening = false, strings.ContainsRune(".:!?(", first); first == '?' {
				tokens = append(tokens, token{kind: qualifier, key: "if", text: "if"})
			} else if slices.Contains(weakWords, word) {
				tokens = append(tokens, token{kind: weak, key: word, text: word})
			}
			continue
		default:
			t.kind, t.key = classify(word, unicode.IsUpper(first) && !opening)
		}
		if t.negated, opening = negated && t.kind != qualifier, false; t.key != "" {
			tokens = append(tokens, t)
		}
		negated = negated || t.kind == qualifier && (t.key == "not" || t.key == "no longer")
	}
	for i, t := range tokens { // "about" hedges only a figure
		if t.key == "about" && !slices.ContainsFunc(tokens[i+1:min(i+3, len(tokens))], func(next token) bool { return next.kind == figure }) && !strings.ContainsFunc(t.text, api.Unspaced) {
			tokens[i].kind, tokens[i].key = weak, "on"
		}
	}
	return tokens
}

// classify gives a light word no key.
func classify(word string, capitalised bool) (kind, string) {
	switch {
	case slices.Contains(weakWords, word):
		return weak, stem(word)
	case slices.Contains(light, word):
		return content, ""
	case slices.Contains(numberWords, word):
		return figure, strconv.Itoa(slices.Index(numberWords, word))
	case slices.Contains(bigNumbers, word):
		return figure, word
	case capitalised:
		return name, stem(word)
	}
	return content, stem(word)
}

func has(tokens []token, t token) bool {
	return slices.ContainsFunc(tokens, func(other token) bool { return other.key == t.key })
}
