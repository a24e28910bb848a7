package wording_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/rules/wording"
)

func supports(source, claim string) bool {
	theirs := slices.Collect(wording.Figures(source))
	for f := range wording.Figures(claim) {
		if !slices.ContainsFunc(theirs, func(s wording.Figure) bool { return s.Supports(f) }) {
			return false
		}
	}
	return true
}

func TestFiguresThatAgree(t *testing.T) {
	for claim, source := range map[string]string{
		"$12,000": "$12k", "one hundred twenty days": "120 days", "30 keys": "thirty keys", "two thousand and five": "2,005", "twenty-one": "21",
		"1.5GB": "1.50 GB", "£40": "40 pounds", "60%": "六成", "30 per cent": "30%", "5 kg": "五千克", "3 km": "3 千米", "-5°C": "零下 5 度",
		"minus five":    "−5",
		"under 8 years": "under 8 must stay", "4-12": "4 to 12", "5 月 6 日": "4月8日-5月6日", "19": "COVID-19", "2026 年": "2026-03-01",
		"-1,000":  "between -1,000 and 9",
		"7:30 PM": "7.30 pm", "2:05 p.m.": "14:05", "6pm": "18:00", "7 点半": "19:30", "8:10": "8 点 10 分", "9 a.m.": "9:00",
		"1.2万件": "一万二千件", "12000": "一万二", "10,050": "一万零五十", "1.23 亿": "一亿二千三百万", "two weeks": "2 wks", "24 hours": "24 h",
		"7.30pm": "start 7.30", "2024 年": "二〇二四年",
		"1.90 euros": "from 1.90 to 1.35 euros", "£3": "3-5 pounds", "20 元": "20 到 30 元",
	} {
		if !supports(source, claim) {
			t.Errorf("%q does not support %q", source, claim)
		}
	}
}

func TestFiguresThatDiffer(t *testing.T) {
	for claim, source := range map[string]string{
		"9 years": "two years", "nine years": "2 years", "15": "1,5", "-5": "5", "5": "it was -5", "5 kg": "5 g", "Go 1.20": "Go 1.2",
		"v1.2": "1.20",
		"$19":  "19 March", "$4": "4 of them", "3 am": "3 pm", "14:05": "14:09 and 5", "45": "four five", "2 years": "2 months",
		"$3": "3 to 5 pounds",
	} {
		if supports(source, claim) {
			t.Errorf("%q supports %q", source, claim)
		}
	}
}

func TestATextSupportsItsOwnFigures(t *testing.T) {
	parts := strings.Split("1| |-|−|,000|.|:|30|pm|点|半|千|克|零下|五|成|one|hundred| and |$|v|Go |k|年|/|２|百分之|İ", "|")
	rapid.Check(t, func(t *rapid.T) {
		text, end := strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), ""), 0
		for f := range wording.Figures(text) {
			if f.End <= end || f.Start < 0 || f.Start >= f.End || f.End > len(text) || !f.Supports(f) {
				t.Fatalf("%q has %+v", text, f)
			}
			end = f.End
		}
	})
}
