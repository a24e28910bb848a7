package prompt

import (
	"io/fs"
	"strings"
	"sync"
	"text/template"

	"sluice.example/sluice/engine/internal/chat"
)

// A Set is a package's prompts in English and Chinese, since a small model answers in the language that it is asked in.
type Set struct{ english, chinese func() *template.Template }

// NewSet returns the templates that prompts/en.tmpl and prompts/zh.tmpl define. They are parsed when first used.
func NewSet(files fs.FS) Set {
	parse := func(name string) func() *template.Template {
		return sync.OnceValue(func() *template.Template {
			return template.Must(template.New("").Funcs(template.FuncMap{"inert": Inert, "join": strings.Join}).ParseFS(files, name))
		})
	}
	return Set{parse("prompts/en.tmpl"), parse("prompts/zh.tmpl")}
}

// In returns the prompts of one language.
func (s Set) In(chinese bool) Words {
	if chinese {
		return Words{s.chinese()}
	}
	return Words{s.english()}
}

// Words are prompts in one language.
type Words struct{ templates *template.Template }

// Has reports whether there is a prompt of this name.
func (w Words) Has(name string) bool { return w.templates.Lookup(name) != nil }

// Render fills a prompt in.
func (w Words) Render(name string, data any) string {
	var out strings.Builder
	if err := w.templates.ExecuteTemplate(&out, name, data); err != nil {
		panic(err) // The templates are ours, and tests run each.
	}
	return strings.TrimSpace(out.String())
}

// Lesson returns an order, worked examples and then a question. A small model follows the examples more than the order.
// In the template, lines of three dashes part the order and each turn.
func (w Words) Lesson(name, question string) []chat.Message {
	parts := strings.Split(w.Render(name, nil), "\n---\n")
	messages := []chat.Message{{Role: "system", Content: parts[0]}}
	for i, part := range append(parts[1:], question) {
		messages = append(messages, chat.Message{Role: []string{"user", "assistant"}[i%2], Content: part})
	}
	return messages
}
