package grounding

import (
	"slices"
	"strings"
	"unicode"

	"sluice.example/sluice/rules/wording"
)

// These are the commonest Chinese surnames. The plain ones also start many ordinary words, so they count only before
// a cue that must follow a person.
const (
	surnames      = "王李张刘陈杨黄赵吴徐孙胡朱郭罗郑梁谢宋唐韩冯邓曹彭肖董袁潘蒋蔡杜叶苏魏吕丁沈姚卢姜崔谭陆范汪廖贾韦邹孟熊秦邱尹薛闫雷侯陶贺郝龚邵覃莫孔汤"
	plainSurnames = "周马林何高于田余程任方金石夏付白江段龙史黎顾毛万钱严武戴向常曾许钟"
	personCue     = `负责|承担|审批|跟进|牵头|主持|表示|指出|提出|认为|建议|先生|女士|老师|经理|医生|主任|校长|教授|师傅|同学`
)

var (
	chinesePerson = wording.Pattern(`^([` + surnames + `]\p{Han}{1,2}?)(?:` + personCue + `|[将会说要在于已和与、：，。；）\s]|$)|` +
		`^([` + surnames + plainSurnames + `]\p{Han}{0,2}?)(?:` + personCue + `)`)
	chinesePlace = wording.Pattern(`\p{Han}{2}(?:路|街|巷|大道|大厦|广场|公园|医院|公司|集团|小学|中学|大学|酒店|村|镇|县)$`)
	beforeDigit  = wording.Pattern(`([a-z])(\d)`)
	beforePerson = set("由 请 让 和 与 及 找 系 给 是 为 人 的 任 理 长 师")
	// afterSubject follows a subject in the singular. With no article before it, that is a name or a mass noun.
	afterSubject = set("will is was has had can must should shall said says agreed asked to and")
	preposition  = set("at by for from in on to with")
	titles       = set("mr mrs ms dr prof sir")
)

// readNames marks the words that have a capital for no other reason, and the names of Chinese people.
func (t *text) readNames() {
	for i := range t.tokens {
		tok := &t.tokens[i]
		mayStartName := tok.kind == hanToken && (!t.isJoined(i) || beforePerson(t.word(i-1)))
		if mayStartName && strings.ContainsRune(surnames+plainSurnames, wording.FirstRune(tok.word)) {
			if match := chinesePerson().FindStringSubmatch(t.plain[tok.start:]); match != nil {
				tok.isName, tok.nameEnd = true, tok.start+len(match[1]+match[2])
			}
		}
		if !t.looksLikeName(i) {
			continue
		}
		tok.nameEnd = tok.end
		isPossessive := strings.HasSuffix(tok.word, "'s")
		isSingular := !strings.HasSuffix(tok.word, "s") && !strings.HasSuffix(tok.word, "ing")
		switch next := i + 1; {
		case titles(t.word(i - 1)):
			tok.isName = true
		case t.isTitleCase(i): // A speaker says I, as a label does not.
			tok.isName = next < len(t.tokens) && t.gap(next) == ": " && set("i i'll i'm i've we we'll")(t.word(next))
		case i > 0 && !strings.ContainsAny(t.gap(i), `.:!?"“(|–—`):
			tok.isName = true
		case next < len(t.tokens) && t.gap(next) == " ":
			isSubject := afterSubject(t.word(next)) || t.looksLikeName(next) && afterSubject(t.word(next+1))
			tok.isName = isPossessive || isSingular && isSubject
		}
	}
}

// looksLikeName reports a word with a capital that is no word of grammar, no abbreviation and no part of a code such as K30.
func (t *text) looksLikeName(i int) bool {
	tok := t.tokens[i]
	written := t.of(tok)
	return tok.kind == wordToken && tok.key != "" && !titles(tok.word) &&
		isCapital(written) && written != strings.ToUpper(written) && !hasDigit(written)
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// isTitleCase reports whether a word is in a label or a greeting, where every word has a capital.
func (t *text) isTitleCase(i int) bool {
	from, to := t.clause(i)
	clause, after := t.tokens[from:to], ""
	if to < len(t.tokens) {
		after = t.gap(to)
	}
	mayBeLabel := from == 0 || strings.Contains(t.gap(from)+after, ":")
	isPhrase := after == ", " && slices.ContainsFunc(clause, func(tok token) bool { return preposition(tok.word) }) // "In Leeds,"
	isLowerCase := func(tok token) bool { return tok.kind == wordToken && tok.key != "" && !isCapital(t.of(tok)) }
	return mayBeLabel && !isPhrase && !slices.ContainsFunc(clause, isLowerCase)
}

// name returns a name's word, or all of a Chinese name, in the form in which it is looked up.
func (t *text) name(i int) string {
	tok := t.tokens[i]
	return strings.TrimSuffix(folded(t.plain[tok.start:tok.nameEnd]), "'s")
}

// nameRun returns the tokens of the whole name that has a token.
func (t *text) nameRun(i int) (from, to int) {
	goesOn := func(i int) bool {
		a, b := t.tokens[i-1], t.tokens[i]
		return a.isName && b.isName && a.kind == b.kind && (t.gap(i) == " " || t.gap(i) == "-")
	}
	from, to = i, i+1
	for from > 0 && goesOn(from) {
		from--
	}
	for to < len(t.tokens) && (goesOn(to) || t.tokens[to].start < t.tokens[i].nameEnd) {
		to++
	}
	return from, to
}

// compareNames flags a name that no source has, and one that is put together from two.
func (c *comparison) compareNames() {
	for i := range c.tokens {
		if (c.isValue(i) || c.sources.names[c.word(i)] && !c.sources.common[c.tokens[i].key]) && c.looksLikeName(i) {
			c.tokens[i].isName, c.tokens[i].nameEnd = true, c.tokens[i].end
		}
	}
	for i := 0; i < len(c.tokens); i++ {
		if c.isUnknownCode(i) {
			c.flagAbsent(Names, i, i+1)
		} else if c.tokens[i].isName {
			from, to := c.nameRun(i)
			c.compareName(from, to)
			i = to - 1
		}
	}
	for _, run := range c.unmatched() {
		if c.tokens[run.from].kind == hanToken {
			c.compareChineseRun(run)
		}
	}
}

// isUnknownCode reports a word of letters and digits, such as K25, that the sources have neither whole nor as K 25.
func (c *comparison) isUnknownCode(i int) bool {
	word := c.word(i)
	return c.is(i, wordToken) && hasDigit(word) && strings.ContainsFunc(word, unicode.IsLetter) && c.isValue(i) == c.isData() &&
		!c.sources.hasWord(word) && !c.sources.hasText(beforeDigit().ReplaceAllString(word, "$1 $2"))
}

// compareChineseRun flags new characters that name a place, or that change the given name after a surname.
func (c *comparison) compareChineseRun(run stretch) {
	const longestPlace, longestPerson = 5, 3 // These count characters.
	last := run.to
	if c.isJoined(last) {
		last++
	}
	for end := min(last, run.from+longestPlace); end > run.from; end-- {
		if place := chinesePlace().FindString(c.between(run.from, end)); place != "" && !c.sources.hasText(place[:len("某某")]) {
			c.flagAbsent(Names, run.from, end)
			return
		}
	}
	own, theirs := c.between(run.from, run.to), c.instead(run)
	first := wording.FirstRune(own)
	sharesSurname := len(theirs) > len("某") && first == wording.FirstRune(theirs) && strings.ContainsRune(surnames, first)
	if run.to-run.from <= longestPerson && sharesSurname && !c.sources.hasText(own) {
		c.flag(Flag{Kind: Names, Reason: Names.absence(own), Instead: theirs, IsAbsent: true}, run.from, run.to)
	}
}

func (c *comparison) compareName(from, to int) {
	s := c.sources
	if c.tokens[from].kind == hanToken {
		if s.hasText(c.name(from)) {
			c.compareOwner(from)
		} else {
			c.flagAbsent(Names, from, to)
		}
		return
	}
	for i := from; i < to; i++ {
		if s.hasWord(c.name(i)) || s.common[c.tokens[i].key] || courtesyTerms()[c.tokens[i].key] {
			continue
		}
		// A sentence may also open with a mass noun, so its first word needs a further sign of being a name.
		rival, _ := c.rivalOf(from)
		isOpening := i == from && (from == 0 || strings.Contains(c.markup, "\n"+c.of(c.tokens[from])+" "))
		hasSurname := to > from+1 && (!s.hasWord(c.name(from+1)) || s.before[c.name(from+1)] != nil)
		if !isOpening || hasSurname || rival.Passage != nil && rival.index == 0 {
			c.flagAbsent(Names, from, to)
		}
		return
	}
	for i := from + 1; i < to; i++ {
		follows := func(word string) bool { return s.hasText(c.name(i-1) + " " + word) }
		pair, others := c.plain[c.tokens[i-1].start:c.tokens[i].start]+c.name(i), s.before[c.name(i)]
		if len(others) > 0 && !s.hasText(pair) && !follows(c.name(i)) && !slices.ContainsFunc(others, follows) {
			c.flag(Flag{Kind: Names, Reason: Names.absence(c.between(from, to)), IsAbsent: true}, from, to)
			return
		}
	}
	c.compareOwner(from)
}

// compareOwner flags a name that the sources have, but in another role.
func (c *comparison) compareOwner(from int) {
	if mentions := c.mentions(from); mentions != nil && c.statement.IsClaim && !c.isGiven(from) {
		c.comparePlace(Names, from, mentions)
	}
}
