package main

import (
	"os"
	"strings"
	"testing"
)

func TestRepetition(t *testing.T) {
	const (
		kettle = "The kettle heats one litre of water in about three minutes, and then it switches itself off with a click."
		filter = "A mesh in the spout holds back scale, and it should be rinsed under a tap once a week or so."
		水壶     = "水壶大约三分钟可以烧开一升水，水开以后会自动断电，同时发出一声轻响提醒使用者。"
	)
	read := func(example string) string {
		data, err := os.ReadFile("../../examples/" + example + "/Calculator/README.md")
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	try(t, repetition, []trial{
		{name: "prose", text: read("calculator")},
		{name: "Chinese prose", text: read("calculator-zh")},
		{name: "a short refrain", text: "For example:\n\n" + kettle + "\n\nFor example:\n\n" + filter},
		{name: "a caption for each sample", text: strings.Repeat("Try it in the playground.\n\n```\nx\n```\n\n", 5)},
		{name: "emphasis", text: "It is very, very, very hot. 哈哈哈哈哈。"},
		{name: "code", text: "```\n" + strings.Repeat("fmt.Println(x)\n", 50) + "```"},
		{name: "data", text: "The bytes are " + strings.Repeat("00 ", 30)},
		{name: "a quotation", text: filter + "\n\n" + kettle, source: kettle},

		{name: "one word", text: strings.Repeat("a ", 900), want: []string{`1:1 "a" is said 900 times`}},
		{name: "one character", text: strings.Repeat("好", 900), want: []string{"1:1 900 times"}},
		{name: "one sentence", text: filter + "\n\n" + strings.Repeat("It is a good kettle. ", 4), want: []string{"3:1 4 times"}},
		{name: "one item", text: strings.Repeat("- Boil the water first.\n", 5), want: []string{"1:3 5 times"}},
		{name: "said twice", text: kettle + "\n\n" + filter + "\n\n" + strings.ToUpper(kettle), want: []string{"5:1 repeats the one at line 1"}},
		{name: "said twice in Chinese", text: 水壶 + "\n\n别的话。\n\n" + 水壶, want: []string{"5:1 repeats the one at line 1"}},
		{name: "allowed twice", text: kettle + "\n\n" + filter + "\n\n" + kettle, args: `{"min_words":30}`},
		{
			name: "new openings", text: "First, " + kettle + filter + "\n\nSecond, " + kettle + filter,
			want: []string{"3:1 repeats earlier passages"},
		},
		{
			name: "pasted", text: kettle + " " + filter, source: kettle + "\n\n" + filter, want: []string{"1:1 copied word for word from source.md"},
		},
	})
}
