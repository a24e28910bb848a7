package draft

import "testing"

func TestOnlyTheReadersTextIsKept(t *testing.T) {
	const orders = "Retell the facts above in your own words, in about 90 words. Keep every name and number exact. Add no fact or opinion of your own."
	job := Job{Title: "Usage", Source: "<details>\nhidden\n</details>"}
	for reply, want := range map[string]string{
		"It boils.\n\n" + orders:                                  "It boils.",
		"It boils at 1.5 kW. Keep every name and number exact.":   "It boils at 1.5 kW.",
		"<section>\n\nIt boils.\n</section>\n\n<reference>\n水开了。": "It boils.\n\n水开了。",
		"It boils.</reference>":                                   "It boils.",
		"<notes>It boils.</notes>":                                "It boils.",
		"Retold version:\nIt boils.":                              "It boils.",
		"<details>\nhidden\n</details>":                           "<details>\nhidden\n</details>",
		"```html\n<section>\n```":                                 "```html\n<section>\n```",
		"Sure, here it is:\n\n## Usage\n\nKeep it dry.":           "Keep it dry.",
	} {
		if got := join(Reply{Text: reply, Orders: orders}.blocks(job)); got != want {
			t.Errorf("%q became %q, want %q", reply, got, want)
		}
	}
}
