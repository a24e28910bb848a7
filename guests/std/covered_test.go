package main

import "testing"

func TestCovered(t *testing.T) {
	const source = "The pool opens on 3 May. The water is heated.\n\nA ticket costs £4.\n\n" +
		"| Day | Closes |\n|---|---|\n| Sunday | 6 pm |\n\n儿童票每张 2 元。\n"
	const all = "From May 3 the pool is open again.\n\nTickets are 4 pounds. On Sundays it closes at 18:00.\n\n儿童票只要两元。"
	trials := []trial{
		{name: "in other words", text: all},
		{
			name: "a fact is left out",
			text: "The pool opens on 3 May.\n\nOn Sunday it closes at 6 pm. 儿童票 2 元。",
			want: []string{`1:1 source.md:3 is not used: "A ticket costs £4."`},
		},
		{
			name: "the figure alone is not the fact",
			text: "The pool opens on 3 May. On Sunday it closes at 6 pm. 儿童票 2 元。\n\nParking is £4.",
			want: []string{"1:1 source.md:3"},
		},
		{name: "chosen sentences", text: all, args: `{"match":"water|pool"}`, want: []string{"1:1 The water is heated"}},
	}
	for i := range trials {
		trials[i].source = source
	}
	try(t, covered, trials)
}
