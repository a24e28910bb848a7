package agent

import (
	"encoding/json"
	"strings"
	"sync"

	"sluice.example/sluice/engine/internal/draft"
)

// A lesson is an order, and examples of carrying it out. A small model follows the examples more than the order.
type lesson struct {
	Order, Label     string
	English, Chinese [][2]string
}

var lessons = sync.OnceValue(func() (all map[draft.Kind]lesson) {
	data, err := promptFiles.ReadFile("prompts/lessons.json")
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	if err != nil {
		panic(err) // the file is ours, and tests use each
	}
	return all
})

// rewordMessages differ from call to call only in their last, so the server reads the rest once.
func rewordMessages(job draft.Job, system ...string) []Message {
	l := lessons()[job.Kind]
	examples := l.English
	if unspaced(job.Source) {
		examples = l.Chinese
	}
	var turns [][2]string
	for _, example := range examples {
		turns = append(turns, [2]string{l.Label + example[0], example[1]})
	}
	prompt := l.Label + job.Source
	if job.Avoid != "" {
		prompt += "\nSay this without the phrase \"" + job.Avoid + "\"."
	}
	return taught(messages(Inert(prompt), append([]string{l.Order}, system...)...), turns)
}

// taught puts worked examples before the last message.
func taught(list []Message, turns [][2]string) []Message {
	last := list[len(list)-1]
	list = list[:len(list)-1]
	for _, turn := range turns {
		list = append(list, Message{Role: "user", Content: turn[0]}, Message{Role: "assistant", Content: turn[1]})
	}
	return append(list, last)
}

// sortRequest shows each heading being chosen once. Without that, a small model gives one answer to every note.
func sortRequest(job draft.Job) Request {
	var titles, quoted []string
	var turns [][2]string
	for _, c := range job.Choices {
		titles, quoted = append(titles, c.Title), append(quoted, Inert(JSON(c.Title)))
		turns = append(turns, [2]string{Inert(strings.TrimSpace("Note: this is about " + strings.ToLower(c.Title) + " " + c.Guidance)), quoted[len(quoted)-1]})
	}
	return Request{
		Messages: taught(messages("Note: "+Inert(job.Source), "Classify each note under one of these headings: "+strings.Join(quoted, ", ")+"."), turns),
		Format:   json.RawMessage(JSON(map[string]any{"type": "string", "enum": titles})), MaxTokens: 100, Exact: true,
	}
}
