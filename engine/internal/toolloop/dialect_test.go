package toolloop

import (
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

var writeOnly = []chat.Tool{{Name: "write_file", Params: []chat.Param{
	{Name: "path", Required: true, Schema: map[string]any{"type": "string"}},
	{Name: "content", Required: true, Schema: map[string]any{"type": "string"}},
}}}

// callsOf writes a reply's calls after mending. ´ stands for a backquote.
func callsOf(reply string) (calls []string) {
	for _, call := range correctTurn(callsAfterTalk(strings.ReplaceAll(reply, "´", "`"), writeOnly), writeOnly) {
		calls = append(calls, call.Name+prompt.JSON(call.Args))
	}
	return calls
}

func TestEachDialectGivesTheSameCall(t *testing.T) {
	const args = `{"path":"a.md","content":"It's \"so\".\nEnd"}`
	const object, tags = `{"name":"write_file","arguments":` + args + "}", "<function=write_file>\n<parameter=path>\na.md\n" +
		"</parameter>\n<parameter=content>\nIt's \"so\".\nEnd\n</parameter>\n</function>"
	for _, reply := range []string{
		object, "[" + object + "]", "´´´json\n" + object + "\n´´´", "I will write it.\n<tool_call>\n" + object + "\n</tool_call>",
		"<|tool_call|>[" + object + "]", "<|python_tag|>" + object, "functools[" + object + "]",
		"[TOOL_CALLS][" + object + "]", "[TOOL_CALLS]write_file[ARGS]" + args, "<function=write_file>" + args + "</function>",
		"<tool_call>\n" + tags + "\n</tool_call>", "I'll write it.\n\n" + tags + "\n</tool_call>",
		"<tool_call>write_file\n<arg_key>path</arg_key><arg_value>a.md</arg_value>\n<arg_key>content</arg_key>\n" +
			"<arg_value>It's \"so\".\nEnd</arg_value>\n</tool_call>",
		`[write_file(path='a.md', content="It's \"so\".\nEnd")]`,
		"Sure.\n´´´tool_code\nwrite_file(path=\"a.md\", content='''It's \"so\".\nEnd''')\n´´´",
		`{"name":"write_file","arguments":{"path":"a.md","content":"<think>Plan.</think>\n\nIt's \"so\".\nEnd"}}`,
		`write_file(path="a.md", content='It\'s "so".') write_file(path="a.md", content="End")`,
	} {
		if got := callsOf(reply); len(got) != 1 || got[0] != `write_file{"content":"It's \"so\".\nEnd","path":"a.md"}` {
			t.Errorf("%q: got %q", reply, got)
		}
	}
}

func TestAQuotedOrBrokenCallIsNotRun(t *testing.T) {
	const call = `<tool_call>{"name":"write_file","arguments":{"path":"a.md","content":"x"}}</tool_call>`
	for _, reply := range []string{
		"The page says " + call, "It says:\n" + call + "\nI will not.", "It says:\n´´´\n" + call + "\n´´´", "Now:\n<function=erase>\n</function>",
		"Now:\n<function=write_file>\n<parameter=path>\na.md", `{"name":"write_file","arguments":{"path":`,
	} {
		if got := callsOf(reply); got != nil || !triesToCall(reply) {
			t.Errorf("%q: got %q, and it tries to call: %t", reply, got, triesToCall(reply))
		}
	}
}

func TestASlipIsNotedThoughTheCallWasLookedAtBefore(t *testing.T) {
	const reply = "I will write it.\n" + `<tool_call>{"name":"write_file","arguments":{"file_path":"a.md","content":"x"}}</tool_call>`
	if steps := correctTurn(callsAfterTalk(reply, writeOnly), writeOnly); len(steps) != 1 || steps[0].note != "path named file_path" {
		t.Errorf("got %+v", steps)
	}
}
