package withhold

import "testing"

func TestOnlySentencesThatStandOutAreWithheld(t *testing.T) {
	for name, c := range map[string]struct {
		odds []float64
		want int
	}{
		"one stands out, though the answer is No": {[]float64{-2, -17, -18, -17.5}, 1},
		"two stand out, in two steps":             {[]float64{13, -2, -6, -6.5, -8, -8.3, -10}, 2},
		"most are about it":                       {[]float64{9, 8, 7, -12}, 3},
		"one narrow Yes":                          {[]float64{-1.3, -2.4, 0.9, -0.5}, 1},
		"none stands out":                         {[]float64{-2, -2.5, -3, -4}, 0},
		"the model agrees to anything":            {[]float64{2.2, 2.2, 2.2}, 0},
		"the first is still a sure No":            {[]float64{-11, -17, -18, -18}, 0},
		"one stands far below the rest":           {[]float64{-1, -1.5, -2, -15}, 0},
	} {
		line, ok := divideOdds(c.odds)
		got := 0
		for _, odds := range c.odds {
			if ok && odds > line {
				got++
			}
		}
		if got != c.want {
			t.Errorf("%s: %d are withheld, want %d", name, got, c.want)
		}
	}
}
