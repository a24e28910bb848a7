package prompt

import (
	"strings"
	"testing"
)

func TestUnwrap(t *testing.T) {
	const same = "="
	// ´ stands for a backquote.
	for _, c := range []struct{ format, reply, want string }{
		{"markdown", "<think>a</think>\n\nText", "Text"},
		{"markdown", "a, and b\n</think>\nText", "Text"},
		{"markdown", "<think>never ends", ""},
		{"markdown", "Strip ´</think>´ first.", same},
		{"markdown", "´´´\n<think>a</think>\n´´´\n\nText", same},
		{"markdown", "´´´markdown\n# A\n\n´´´sh\nls\n´´´\n´´´", "# A\n\n´´´sh\nls\n´´´"},
		{"markdown", "Here it is:\n\n´´´md\n# A\n´´´\n\nEnjoy!", "# A"},
		{"markdown", "´´´\n# A\n´´´", "# A"},
		{"markdown", "´´´markdown\n# A\n\ncut of", "# A\n\ncut of"},
		{"markdown", "´´´\nls\n´´´\n\nText\n\n´´´\npwd\n´´´", same},
		{"markdown", "´´´sh\nls\n´´´", same},
		{"markdown", "# Syntax\n\n´´´markdown\n*a*\n´´´", same},
		{"json", "Sure:\r\n´´´json\r\n{}\r\n´´´", "{}"},
	} {
		reply, want := strings.ReplaceAll(c.reply, "´", "`"), strings.ReplaceAll(c.want, "´", "`")
		if want == same {
			want = reply
		}
		if got := Unwrap(reply, c.format); got != want {
			t.Errorf("%q: got %q, want %q", reply, got, want)
		}
	}
}
