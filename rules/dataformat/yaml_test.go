package dataformat

import (
	"fmt"
	"strings"
	"testing"
)

func keys(n int, indent string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, "%s%d: v\n", indent, i)
	}
	return out.String()
}

func TestALargeMappingReadsAsASmallOneDoes(t *testing.T) {
	for _, n := range []int{2, 200} {
		value, mistake := Parse("yaml", "base: &b {x: 1, own: 1}\nbig: &big\n  <<: *b\n"+keys(n, "  ")+
			"  own: 2\n  none:\nmore: {<<: *big, y: 3}\n")
		all, _ := value.(map[string]any)
		for name, size := range map[string]int{"big": n + 3, "more": n + 4} {
			table, _ := all[name].(map[string]any)
			if mistake != nil || len(table) != size || table["x"] != 1 || table["own"] != 2 || table["1"] != "v" {
				t.Errorf("%s with %d keys: %v, %v", name, n, table, mistake)
			}
		}
		text := keys(n, "")
		_, mistake = Parse("yaml", text+"1: again\n")
		if mistake == nil || mistake.Offset != len(text) || !strings.Contains(mistake.Message, `"1" already defined`) {
			t.Errorf("a second key among %d: %v", n, mistake)
		}
	}
}

// The time for each key should be the same at both sizes.
func BenchmarkYAMLKeys(b *testing.B) {
	for _, n := range []int{5000, 50000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			text := keys(n, "key")
			for b.Loop() {
				Parse("yaml", text)
			}
		})
	}
}
