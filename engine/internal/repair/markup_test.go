package repair

import "testing"

func TestKeptWordsKeepTheirMarkup(t *testing.T) {
	for _, c := range [][3]string{
		{"It is obviously a _statically typed_ one.", "It is a statically typed one.", "It is a _statically typed_ one."},
		{"We’ve passed the the `args` to `grep`.", "We've passed the args to `grep`.", "We’ve passed the `args` to `grep`."},
		{"A map or **map** simply maps.", "A map or map maps.", "A map or **map** maps."},
		{"It is *very* simply done.", "It is easy.", "It is easy."},
		{"Simply set snake_case_name.", "Set snake_case_name.", "Set snake_case_name."},
		{"请务必**保存**文件。", "请保存文件。", "请**保存**文件。"},
	} {
		if got := withMarkupOf(c[0], c[1]); got != c[2] {
			t.Errorf("%q became %q", c[0], got)
		}
	}
}
