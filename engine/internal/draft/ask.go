package draft

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"text/template"
	"unicode"
	"unicode/utf8"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/workflow"
)

//go:embed prompts
var promptFiles embed.FS

func parsePrompts(language string) func() *template.Template {
	return sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(template.FuncMap{"inert": prompt.Inert, "join": strings.Join}).ParseFS(promptFiles, "prompts/"+language+".tmpl"))
	})
}

var english, chinese = parsePrompts("en"), parsePrompts("zh")

// A question holds what the prompts fill in. Each uses a few of its fields.
type question struct {
	*Plan
	Sourced, Foreign, Letter bool

	Rules, Broken, Titles, Topics []string
	Headings                      []workflow.Heading
	Heading                       workflow.Heading
	// Aim is in words.
	Aim int
	// Text is the document's, Source the notes', and Demand the task's.
	Text, Source, Demand, Title, Form string
}

func (w *Writer) prompts() *template.Template {
	if w.opening.Chinese {
		return chinese()
	}
	return english()
}

func (w *Writer) render(name string, data any) string {
	var out strings.Builder
	if err := w.prompts().ExecuteTemplate(&out, name, data); err != nil {
		panic(err) // The templates are ours, and tests run each.
	}
	return strings.TrimSpace(out.String())
}

// instruction puts a question in the task's language.
func (w *Writer) instruction(name string, q question) string {
	q.Plan, q.Sourced, q.Foreign, q.Letter = &w.Plan, w.sourced(), w.task.foreign, w.task.letter
	return w.render(name, q)
}

// statedRules puts the gate into the task's language, less the length, the headings and placeholders, which the prompts give.
func (w *Writer) statedRules() (stated []string) {
	for _, rule := range w.Checks {
		own := rule.Wasm + rule.Use
		switch {
		case rule.Demands.Complete, rule.BuiltIn() && cmp.Or(rule.Use, rule.Name) == "no-placeholders":
		case !w.opening.Chinese:
			stated = append(stated, w.State(rule))
		case wording.IsChinese(rule.Description):
			stated = append(stated, strings.TrimSuffix(rule.Description, "。"))
		case len(rule.Args) == 0 && rule.BuiltIn() && w.prompts().Lookup(rule.Name) != nil:
			stated = append(stated, w.render(rule.Name, nil))
		case own != "" && w.prompts().Lookup(own) != nil:
			stated = append(stated, w.render(own, nil))
		case rule.Ask != "":
			stated = append(stated, w.render("reviewer", rule.Ask))
		case rule.Expr != "" && rule.Description == "":
			stated = append(stated, w.render("expression", rule.Expr))
		default:
			stated = append(stated, w.State(rule))
		}
	}
	return stated
}

// messages asks a small question after the notes, or alone if they do not fit.
func (w *Writer) messages(name string, q question) []chat.Message {
	return w.checker.Opening.With(w.instruction(name, q))
}

// send asks once, however often a revision comes to the same request. A request that does not fit gets no reply, and is no error.
func (w *Writer) send(ctx context.Context, purpose string, model int, request chat.Request) (chat.Reply, error) {
	request.Variation += w.round
	key := prompt.JSON([]any{model, request})
	if reply, ok := w.replies[key]; ok {
		return reply, nil
	}
	reply, err := w.Send(ctx, purpose, model, request)
	if err != nil && !errors.Is(err, chat.ErrTooLong) {
		return reply, err
	}
	w.replies[key] = reply
	return reply, nil
}

// ask returns the usable blocks of a short reply, of about so many words.
func (w *Writer) ask(ctx context.Context, purpose string, model int, name string, q question, words int) (string, error) {
	request := chat.Request{Messages: w.messages(name, q), MaxTokens: 3*words + 60, Exact: true, Stop: prompt.Loops}
	reply, err := w.send(ctx, purpose, model, request)
	if err != nil || w.isWrongLanguage(reply.Text) {
		return "", err
	}
	return joinBlocks(withoutHeadings(replyBlocks(reply))), nil
}

// askLine is ask for one paragraph, which it returns on one line and without any label or marker.
func (w *Writer) askLine(ctx context.Context, purpose string, model int, name string, q question, words int) (string, error) {
	request := chat.Request{Messages: w.messages(name, q), MaxTokens: 3*words + 60, Exact: true}
	request.Stop = func(text string) bool {
		_, ended := firstLine(prompt.Unthink(text))
		return ended
	}
	reply, err := w.send(ctx, purpose, model, request)
	line, ended := firstLine(prompt.Unmark(prompt.Unthink(reply.Text)))
	if err != nil || reply.Cut && !ended || w.isWrongLanguage(line) || !isPlainParagraph(line) {
		return "", err
	}
	if last, _ := utf8.DecodeLastRuneInString(line); name == "tell" && unicode.In(last, unicode.Latin, unicode.Digit) && !wording.IsChinese(line) {
		line += "." // A note often has no full stop, and a model that corrects its grammar may add none.
	}
	return line, nil
}

// askOdds returns the log-odds that the judge answers yes, or 0 if it has no answer.
func (w *Writer) askOdds(ctx context.Context, purpose, name string, q question) (float64, error) {
	answer, err := claim.Weigh(ctx, w.Judge, purpose, w.messages(name, q))
	if errors.Is(err, claim.ErrNoAnswer) || errors.Is(err, chat.ErrTooLong) {
		return 0, nil
	}
	return answer.Odds, err
}

// askHeading returns the section that the model puts a text in, or nil.
func (w *Writer) askHeading(ctx context.Context, text string, choices []*section) (*section, error) {
	var titles []string
	for _, s := range choices {
		titles = append(titles, s.title)
	}
	format := json.RawMessage(prompt.JSON(map[string]any{"type": "string", "enum": titles}))
	reply, err := w.send(ctx, "choose a heading", 0, chat.Request{Messages: w.messages("heading", question{Text: text, Titles: titles}), Format: format, MaxTokens: 100, Exact: true})
	chosen := strings.Trim(prompt.Unwrap(reply.Text, "json"), "\" .#*\n")
	if i := slices.IndexFunc(titles, func(title string) bool { return strings.EqualFold(strings.Trim(title, "\" .#*"), chosen) }); i >= 0 {
		return choices[i], err
	}
	return nil, err
}

// isWrongLanguage reports English in reply to a task that wants Chinese, into which a small model slips.
func (w *Writer) isWrongLanguage(text string) bool {
	const enough = 12
	return w.opening.Chinese && !w.task.foreign && len(strings.Fields(text)) >= enough && !strings.Contains(text, "`") && !wording.IsChinese(text)
}
