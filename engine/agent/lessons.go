package agent

import (
	"encoding/json"
	"sync"
)

// A lesson is an order, and examples of carrying it out. A small model follows the examples more than the order.
type lesson struct {
	Order    string
	Examples [][2]string
}

var lessons = sync.OnceValue(func() (all map[string]lesson) {
	data, err := promptFiles.ReadFile("prompts/lessons.json")
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	if err != nil {
		panic(err) // The file is ours, and tests use each.
	}
	return all
})

// taught puts worked examples before the last message.
func taught(list []Message, turns [][2]string) []Message {
	last := list[len(list)-1]
	list = list[:len(list)-1]
	for _, turn := range turns {
		list = append(list, Message{Role: "user", Content: turn[0]}, Message{Role: "assistant", Content: turn[1]})
	}
	return append(list, last)
}
