package prompt

import (
	"io/fs"
	"strings"
	"sync"
	"text/template"

	"sluice.example/sluice/engine/internal/chat"
)

// A Set is a package's prompts in English and Chinese, since a small model answers in the language that it is asked in.
type Set struct{ english, chinese Words }

// NewSet returns the templates that prompts/en.tmpl and prompts/zh.tmpl define.
func NewSet(files fs.FS) Set {
	return Set{NewWords(files, "prompts/en.tmpl", nil), NewWords(files, "prompts/zh.tmpl", nil)}
}

// In returns the prompts of one language.
func (s Set) In(chinese bool) Words {
	if chinese {
		return s.chinese
	}
	return s.english
}

// Words are prompts in one language.
type Words struct{ templates func() *template.Template }

// NewWords returns the templates of the files that match a pattern, which are parsed when first used.
// They may call inert, join and the given functions.
func NewWords(files fs.FS, pattern string, functions template.FuncMap) Words {
	return Words{sync.OnceValue(func() *template.Template {
		root := template.New("").Funcs(template.FuncMap{"inert": Inert, "join": strings.Join}).Funcs(functions)
		return template.Must(root.ParseFS(files, pattern))
	})}
}

// Has reports whether there is a prompt of this name.
func (w Words) Has(name string) bool { return w.templates().Lookup(name) != nil }

// Render fills a prompt in.
func (w Words) Render(name string, data any) string {
	var out strings.Builder
	if err := w.templates().ExecuteTemplate(&out, name, data); err != nil {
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
