package draft

import (
	"regexp"
	"strings"
	"unicode"

	"sluice.example/sluice/engine/internal/wording"
)

// A task is the demands that can be read off a task's words, in English or Chinese. The model hears the whole of it regardless.
type task struct {
	// wanted is the task less what it forbids.
	wanted string
	// omissions are subjects to leave out, and bans are kinds of word not to use.
	omissions, bans []prohibition
	lists           []listDemand
	// table is the clause that asks for one.
	table      string
	courtesies []courtesyDemand
	signature  string
	// questions asks for questions in bold with their answers, and letter for a greeting.
	questions, letter bool
	// blanks says that placeholders are wanted, and foreign that the document is not in the prompts' language.
	blanks, foreign bool
}

// A prohibition is a clause such as "leave out the costs", and its object.
type prohibition struct{ clause, object string }

type listDemand struct {
	clause string
	// numbered and bulleted are both false if either will do.
	numbered, bulleted bool
}

type courtesyDemand struct {
	clause string
	isMet  func(string) bool
}

const verbs = `(?:give|put|use|write|sign|keep|thank|end|start|list|say|add|include|do|don't|leave|make|tell|explain|avoid)\b`

var (
	clauseBreak = wording.Pattern(`(?i)[.;!](?:\s+|$)|[。；，！\n]|,? (?:and|but) (` + verbs + `)|, (` + verbs + `)`)
	omission    = wording.Pattern(`(?i)\b(?:leav(?:e|ing) out|omit(?:ting)?|exclud(?:e|ing)|say nothing (?:of|about)|no mention of|` +
		`(?:do not|don['’]t|never|without|must not) (?:mention|include|including|reveal|disclos|giv|stat|quot|list|discuss|shar|publish)(?:e|ing)?) (.+)|\b(?:leave|keep) (.+?) (?:out|private|confidential)\b|` +
		`(?:不要?|别|勿|不得|无需|不必|不能)(?:写|提及|提到|提|透露|包含|涉及|公开|公布|出现)(.+)|(?:略去|省略|去掉|删去|隐去)(.+)`)
	ban = wording.Pattern(`(?i)\b(?:use no|avoid|name no|(?:do not|don['’]t|never|without) (?:us|nam)(?:e|ing)) (.+)|\b(?:no|without) ((?:jargon|technical|names|abbreviations|acronyms).*)|` +
		`(?:不要?|避免|别)(?:使用|用|点名)(.*)`)
	negation  = wording.Pattern(`(?i)\b(?:no|not|never|without|avoid)\b|n['’]t\b|不要|不用|避免`)
	numbered  = wording.Pattern(`(?i)\bnumbered\b|\bnumber (?:the|each|them)\b|(?:编号|序号|有序)(?:列表|列出|清单)|[用加带](?:编号|序号)`)
	bulleted  = wording.Pattern(`(?i)\bbullet|项目符号|无序列表`)
	anyList   = wording.Pattern(`(?i)\b(?:as|in|with) an? (?:\w+ )?(?:check)?list\b|(?:用|写成|列成|做成|以).{0,2}(?:列表|清单)|[分逐]条`)
	table     = wording.Pattern(`(?i)\b(?:as|in|with|include|add) an? (?:\w+ )?table\b|(?:用|写成|列成|做成|以).{0,2}表格`)
	boldAsks  = wording.Pattern(`(?i)\bquestions?\b[^.]*\bbold\b|\bbold(?:ed)? questions?\b|问题[^。]*(?:加粗|粗体)|(?:加粗|粗体)[^。]*问题`)
	signature = wording.Pattern(`(?i:\bsign(?:ed)?(?: it| the \w+)?(?: off)? (?:as|from|by|with)) ["“]?((?:the )?\p{Lu}[^"”]*)|(?:落款|署名)(?:写上|写|为|是|用)?[：:]?“?([^”]+)`)
	letter    = wording.Pattern(`(?i)\b(?:write|draft)\b[^.]{0,40}\b(?:letter|e-?mail)\b|一封`)
	blanks    = wording.Pattern(`(?i)\b(?:template|placeholders?|blanks?|brackets?)\b|模板|占位|留空`)
	language  = wording.Pattern(`[英日韩法德俄][文语]|西班牙|翻译`)

	// Each pair matches a demand for a courtesy, and a text that meets it.
	courtesies = [][2]func() *regexp.Regexp{
		{wording.Pattern(`(?i)\bapolog|\bsay sorry|道歉|致歉|歉意`), wording.Pattern(`(?i)\b(?:sorry|apolog|regret)|歉|对不起|谅解`)},
		{wording.Pattern(`(?i)\bthank|感谢|致谢`), wording.Pattern(`(?i)\b(?:thank|grat[ei]|appreciat)|谢`)},
		{wording.Pattern(`(?i)\bcongratulate|祝贺`), wording.Pattern(`(?i)\bcongratulat|祝贺|恭喜`)},
	}
)

func readTask(text string) task {
	t := task{questions: boldAsks().MatchString(text), letter: letter().MatchString(text), blanks: blanks().MatchString(text)}
	if wording.IsChinese(text) {
		t.foreign = language().MatchString(text)
	} else {
		t.foreign = strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	}
	for clause := range strings.SplitSeq(clauseBreak().ReplaceAllString(text, "\n$1$2"), "\n") {
		t.readClause(strings.TrimSpace(clause))
	}
	return t
}

func (t *task) readClause(clause string) {
	if match := omission().FindStringSubmatch(clause); match != nil {
		t.omissions = append(t.omissions, prohibition{match[0], strings.Join(match[1:], "")})
		clause = strings.Replace(clause, match[0], "", 1)
	} else if match := ban().FindStringSubmatch(clause); match != nil {
		t.bans = append(t.bans, prohibition{match[0], strings.Join(match[1:], "")})
		clause = strings.Replace(clause, match[0], "", 1)
	}
	t.wanted += clause + "\n"
	if negation().MatchString(clause) {
		return
	}
	if list := (listDemand{clause, numbered().MatchString(clause), bulleted().MatchString(clause)}); list.numbered || list.bulleted || anyList().MatchString(clause) {
		t.lists = append(t.lists, list)
	}
	if table().MatchString(clause) {
		t.table = clause
	}
	if match := signature().FindStringSubmatch(clause); match != nil {
		t.signature = strings.TrimSpace(match[1] + match[2])
	}
	for _, pair := range courtesies {
		if pair[0]().MatchString(clause) {
			t.courtesies = append(t.courtesies, courtesyDemand{clause, pair[1]().MatchString})
		}
	}
}
