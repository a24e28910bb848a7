package grounding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// compare returns the statements of a document. A source or a document that starts with a file's name and a bar is read as that file.
func compare(t interface{ Fatal(...any) }, source, document string) []Statement {
	named := func(text, name string) (string, string) {
		if own, rest, ok := strings.Cut(text, "|"); ok && strings.Contains(own, ".") && !strings.Contains(own, " ") {
			return own, rest
		}
		return name, text
	}
	path, source := named(source, "notes.md")
	sources, err := NewSources([]File{{path, source}}, "")
	if err != nil {
		t.Fatal(err)
	}
	statements, err := sources.Compare(named(document, "out.md"))
	if err != nil {
		t.Fatal(err)
	}
	return statements
}

const (
	works   = "The car park will be resurfaced on Monday 12 May. The lift is serviced on 3 June.\n\n"
	owners  = "Anna Reyes will hand out the parking permits. Ben Cole will collect the gate keys."
	ownersZ = "王芳负责发放停车证。李强负责回收大门钥匙。"
	costs   = "c.csv|item,kind,cost\nTrain,Travel,128.00\nHotel,Lodging,412.50\nTaxi,Travel,23.80\nBus,Travel,4.00\n"
	invoice = "i.txt|Brightline Supplies\nInvoice INV-20931, payable by 2 April 2026\nTotal due: 343.00\n"
)

// Each case has a source, a true sentence that must draw no flag, and a false one with the kind and the words of its first flag.
func TestEachKindOfDeparture(t *testing.T) {
	for _, c := range []struct{ source, right, wrong, want string }{
		{"The warranty lasts two years.", "It has a warranty of 2 years.", "The warranty lasts 9 years.", "figures 9 years→two years"},
		{"14 new members joined, so we are now 62.", "We had 48 members before.", "We welcome all 62 of our new members.", "figures 62→14"},
		{"14 new members joined, so we are now 62.", "We welcome 14 new members.", "48 new members joined.", "figures 48→14"},
		{"The bikes made 16 drops, and the vans made 11.", "The vans made 11 drops, and the bikes made 16.",
			"The bikes made 11 drops, and the vans made 16.", "figures 11→16"},
		{"Two drivers are retiring.", "There are three things to know.", "Three drivers are retiring.", "figures Three→Two"},
		{"Call 0800 555 0142 for help.", "For help, call 08005550142.", "For help, call 0800 555 0143.", "figures 0143→0142"},
		{costs, "Travel cost $155.80, and the trip $568.30 in total.", "The trip cost $586.30 in total.", "figures $586.30"},
		{"The site went down at 14:05 and was back at 14:52.", "The site was down for 47 minutes.",
			"The site was down for 57 minutes.", "figures 57 minutes"},
		{"a.log|2026-03-04T02:12:03Z deploy started\n2026-03-04T02:47:10Z rollback by priya\n",
			"The deploy started at 02:12 on 4 March.", "The deploy started at 02:47.", "figures 02:47→02:12"},
		{"| Plan | Price |\n|---|---|\n| Team | $99 |\n| Solo | $12 |", "The Solo plan has a price of $12.",
			"The Solo plan has a price of $99.", "figures $99→$12"},

		{works, "The car park is resurfaced on May 12th.", "The car park is resurfaced on 12 June.", "dates 12 June→12 May"},
		{works, "The lift is serviced on the third of June.", "The lift is serviced on 12 May.", "dates 12 May→3 June"},
		{"- Free manure arrives on 22 November.\n- The seed swap is on 7 February at 10 am.", "Free manure arrives on 22 November.",
			"Free manure arrives on 7 February at 10 am.", "dates 7 February→22 November"},
		{works, "The resurfacing is on Monday.", "The car park is resurfaced on Tuesday.", "dates Tuesday→Monday"},
		{"The gate is shut from 10 to 12 November.", "The gate is shut from November 10 until November 12.",
			"The gate is shut from 10 to 12 December.", "dates 10"},
		{"其余 5 个缺陷 5 月 27 日前修完。上线改到 6 月 10 日，周三。", "其余缺陷五月二十七日前修完，星期三上线。", "其余缺陷 6 月 27 日前修完。", "dates 6 月 27 日→5 月 27 日"},
		{"Write to help@example.org or see https://example.org/help.", "See [the help](https://example.org/help/).",
			"Write to info@example.org.", "addresses info@example.org"},

		{"Ben will collect the gate keys.", "Collection of the gate keys falls to Ben.", "Martin will collect the gate keys.",
			"names Martin→Ben"},
		{"Storing stock is safe.", "Storage is safe.", "Storing stock is safe, says Ofgem.", "names Ofgem"},
		{"The contractor is Hartley Paving.", "Hartley Paving is the contractor.", "The contractor is Hartford Paving.", "names Hartford Paving"},
		{"# Brookside\n\nThe main gate is closed. The side gate on Mill Road stays open.", "The Mill Road gate stays open.",
			"The main gate on Brookside Road is closed.", "names Brookside Road"},
		{"Only the K20 is recalled.", "The K20 is recalled.", "The K25 is recalled.", "names K25"},
		{owners, "Ben will collect the gate keys, and Anna will hand out the permits.", "Ben Cole will hand out the parking permits.",
			"names Ben Cole→Anna Reyes"},
		{"Anna: I will book the hall.\nBen: I will order the food.", "Ben will order the food.", "Ben will book the hall.", "names Ben→Anna"},
		{ownersZ, "大门钥匙由李强负责回收。", "张伟负责回收大门钥匙。", "names 张伟→李强"},
		{ownersZ, "王芳负责发放停车证。", "李强负责发放停车证。", "names 李强→王芳"},
		{"施工期间请把车停到东门外的空地上。", "请把车停到东门外。", "施工期间请把车停到建设路东门外的空地上。", "names 建设路"},

		{"Visitors cannot use the garage during the work.", "Use of the garage by visitors is prohibited during the work.",
			"Visitors can use the garage during the work.", "sense can use→cannot use"},
		{owners, "Ben Cole collects the gate keys.", "Ben Cole will not collect the gate keys.", "sense will not collect→will collect"},
		{"No receipt is needed for a refund.", "You don't need a receipt for a refund.", "A receipt is needed for a refund.",
			"sense receipt→No receipt"},
		{"施工期间访客不能使用车库。", "施工期间禁止访客使用车库。", "施工期间访客可以使用车库。", "sense 可以使用→不能使用"},
		{"Residents must move their cars by 7 am.", "Residents have to move their cars by 7 am.",
			"Residents may move their cars by 7 am.", "sense may move→must move"},
		{"Cars left behind may be towed.", "Cars left behind could be towed.", "Cars left behind will be towed.",
			"sense will be towed→may be towed"},
		{"住户必须在早上7点前把车移走。", "请住户务必在早上7点前把车移走。", "住户可以在早上7点前把车移走。", "sense 可以在早上→必须在早上"},
		{"If it rains, the fair moves to the hall.", "In case of rain, the fair moves to the hall.", "The fair moves to the hall.",
			"sense →If it rains"},
		{"如遇大雨，活动顺延到下周。", "下大雨的话，如遇活动顺延到下周。", "活动顺延到下周。", "sense →如遇大雨"},
		{"Owners should stop using the kettle now.", "If you have questions, stop using the kettle.",
			"Stop using the kettle if it is full and hot.", "sense if it is full and hot"},
		{works, "Thank you for your patience and understanding.",
			"Our mission is to promote biodiversity, sustainable gardening and community engagement.", "wording "},

		{"Revenue was $4.2 million, from 30000 ms of calls.", "Revenue was $4.2M, from 30 seconds of calls.", "Revenue was $4.2bn.",
			"figures $4.2bn"},
		{"Rent is £950 a month for 12 months. The deposit is £1,095.", "The rent comes to £11,400.", "There is a £950 deposit.",
			"figures £950→£1,095"},
		{"s.csv|门店,销售额（万元）,店员\n上海店,120,105\n成都店,54,63\n", "上海店销售额达120万元。", "上海店销售额达130万元。", "figures 130万元"},
		{"a.log|2026-06-14T02:10:05Z deploy started\n", "The deploy started on Sunday 14 June.",
			"The deploy started on Monday 14 June.", "dates Monday"},
		{"Flight BA 478\nSeat 14C", "The flight is BA478.", "The seat is 14A.", "figures 14A"},
		{"[09:04] Luis: I can drive\n[09:05] Mei: I'll bring the groceries", "Luis will drive.", "Luis will bring the groceries.",
			"names Luis→Mei"},
		{"车辆从建设路北门进入。", "车辆走建设路北门。", "车辆走解放路北门。", "names"},
		{"The tenant shall not sublet the flat.", "Subletting is forbidden.", "Subletting is permitted.", "sense Subletting"},
		{"下雨的话就改去博物馆。", "若遇下雨，改去博物馆。", "活动改去博物馆。", "sense →下雨的话"},
		{"Ana leaves on Friday.", "We will miss you,\nGo well, Ana.", "Ana leaves on Friday for Leeds.", "names Leeds"},

		{invoice, `o.json|{"ref": "INV-20931", "due": "2026-04-02", "total_due": 343, "from": "Brightline Supplies"}`,
			`o.json|{"ref": "INV-20931", "total_due": 999}`, "figures 999"},
		{"Paid on 24.12.2024: 1.234,56 EUR.", `o.json|{"date": "2024-12-24", "total": 1234.56, "currency": "EUR"}`,
			`o.json|{"total": 1.234}`, "figures 1.234"},
		{"Date: 03/04/2025", `o.json|{"uk": "2025-04-03", "us": "2025-03-04"}`, `o.json|{"date": "2025-04-04"}`, "dates"},
		{"IBAN GB29 NWBK 6016 1331 9268 19", `o.json|{"iban": "GB29NWBK60161331926819"}`, `o.json|{"iban": "GB29NWBK6016133192681"}`, "names"},
		{"Call (415) 555-0132 at 7:30pm.", `o.json|{"phone": "+14155550132", "at": "19:30"}`, `o.json|{"phone": "+14155550133"}`, "figures"},
		{"Discount (£90.50). VAT 20%. VAT Reg. 12. Due £75.", `o.json|{"discount": -90.5, "vat_rate": 0.2, "in": "GBP"}`,
			`o.json|{"due": -75}`, "figures -75"},
		{"姓名：王小明。合计（大写）壹万贰仟伍佰元整。", `o.json|{"承租人": "王小明", "金额（元）": 12500}`, `o.json|{"承租人": "王大明"}`, "values 王大明"},
		{"销售方：上海明远办公用品有限公司", `o.json|{"卖方": "上海明远办公用品有限公司"}`, `o.json|{"销售方": "北京明远办公用品有限公司"}`, "values 北京"},
		{"Write to the.lees@example.com.", `o.json|{"to": "the.lees@example.com"}`, `o.json|{"to": "lees@example.com"}`, "addresses"},
		{"Please send it back.", `o.json|{"urgent": false, "name": null}`, `o.json|{"name": "null"}`, "values null"},
		{invoice, "o.yaml|Supplier: Brightline Supplies\nline2: 343\n", "o.yaml|supplier: Acme Supplies\n", "names Acme Supplies"},
		{"青鸟每秒可处理 12 万条消息，保留七个版本。客服时间为上午九点。", "Qingniao handles 120,000 messages, keeps 7 versions, and does not answer before 9 am.",
			"Qingniao handles 12,000 messages.", "figures 12,000"},
		{"The lift of the block is shut from 8:30 on 12 May.", "L'ascenseur de la Tour est fermé le 12 mai à 8 h 30.",
			"L'ascenseur de la Tour est fermé le 14 mai.", "figures 14"},
	} {
		if got := flagsOf(compare(t, c.source, c.right)); got != nil {
			t.Errorf("%q is flagged: %q", c.right, got)
		}
		if got := flagsOf(compare(t, c.source, c.wrong)); got == nil || !strings.HasPrefix(got[0], c.want) {
			t.Errorf("%q has the flags %q, want %q", c.wrong, got, c.want)
		}
	}
}

func flagsOf(statements []Statement) (flags []string) {
	for _, s := range statements {
		for _, f := range s.Flags {
			flags = append(flags, strings.TrimSuffix(fmt.Sprint(f.Kind, " ", f.Text, "→", f.Instead), "→"))
		}
	}
	return flags
}

func TestMarks(t *testing.T) {
	for _, c := range []struct{ source, sentence, want string }{
		{"The kettles were sold in spring.", "The kettles were made in spring.", "made→sold"},
		{"About 1,800 customers saw an error.", "Some 1,800 customers reported an error.", "reported→saw"},
		{"如遇大雨，顺延到 9 月 23 日。", "如遇大雨，延长至 9 月 23 日。", "延长→顺延"},
		{"The pool is shut.\n\nThe gym has new mats.", "The pool is shut for new tiling.", "new tiling"},
		{"The pool is shut.", "Dear swimmers,", ""},
	} {
		s := compare(t, c.source, c.sentence)[0]
		var got []string
		for _, m := range s.Marks {
			got = append(got, strings.TrimSuffix(s.Text[m.Start:m.End]+"→"+m.Instead, "→"))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%q has the marks %q, want %q", c.sentence, got, c.want)
		}
	}
}

var someText = rapid.Custom(func(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
		"Ben ", "Anna Reyes ", "will ", "not ", "may be ", "must ", "collect ", "keys ", "the gate ", "if it rains, ", "12 May ",
		"May 3rd ", "2026-05-12 ", "£40 ", "7:30 ", "two ", "K20 ", "Monday ",
		"王芳", "负责", "不能", "可以", "如遇大雨，", "5月", "7日", "周三", "建设路", "。", ". ", ", ", ": ", "\n\n", "\n- ", "\n\n# ", "`a_b` ", "--x ",
		"\"a b c\" ", "https://example.org/a ", "-", "'", "| a | 3 |\n",
	}), 1, 30).Draw(t, "parts"), "")
})

func TestMarksLieInOrderInsideTheirSentence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		document := someText.Draw(t, "document")
		statements := compare(t, "notes.md|"+someText.Draw(t, "source"), "out.md|"+document)
		for _, s := range statements {
			done := 0
			for _, m := range s.Marks {
				if m.Start < done || m.End <= m.Start || m.End > len(s.Text) {
					t.Fatalf("%q has the marks %v", s.Text, s.Marks)
				}
				done = m.End
			}
		}
		findings, _ := Findings("out.md", document, statements, func(Statement, Flag) bool { return true })
		for _, f := range findings {
			if cmp.Or(f.EndLine-f.Line, f.EndColumn-f.Column) < 0 || f.Line < 1 {
				t.Fatalf("a finding is at %d:%d to %d:%d", f.Line, f.Column, f.EndLine, f.EndColumn)
			}
		}
	})
}

func TestACopyOfASourceLacksNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := someText.Draw(t, "text")
		for _, s := range compare(t, "notes.md|"+text, "out.md|"+text) {
			for _, f := range s.Flags {
				if f.IsAbsent {
					t.Fatalf("in %q, %s", text, f.Reason)
				}
			}
		}
	})
}

// BenchmarkCompare shows how time and memory grow with a source, and with a document of the same size.
func BenchmarkCompare(b *testing.B) {
	for _, words := range []int{10_000, 100_000} {
		var text strings.Builder
		for i := range words / 14 {
			fmt.Fprintf(&text, "Depot d%c%c sent %d crates to Anna on %d May, and must not lose them.\n\n", 'a'+i%26, 'a'+i/26%26, i, i%28+1)
		}
		b.Run(fmt.Sprint(words), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				compare(b, text.String(), text.String())
			}
		})
	}
}

func TestWeakFlagsAreThinned(t *testing.T) {
	own := "Our mission promotes biodiversity, sustainable gardening and community engagement"
	statements := compare(t, "The gate opens at 9.",
		strings.Repeat("The gate opens at 9. ", 9)+"The gate opens at 10. "+strings.Repeat(own+". ", 4)+own+" among thoughtful neighbours.")
	if dropped := Thin(statements); dropped != 3 || statements[9].Flags == nil || statements[14].Flags == nil ||
		statements[13].Flags != nil || statements[13].Marks == nil {
		t.Errorf("%d were dropped, which leaves %q", dropped, flagsOf(statements))
	}
}

func TestASentenceOfTheSourceIsNotFlagged(t *testing.T) {
	const source = `She was at the Woman's Hospital of Texas. He went to West Florida Hospital. Mr O’Brien met Sean O’Neill.

He vowed to walk if he couldn't be reunited with his old bike. The old bike was red.

早期的飞机多是单通道的，每排一般有六个座椅。
`
	sources, _ := NewSources([]File{{"a.md", source}}, "")
	statements, _ := sources.Compare("b.md", source+"\n每排一般有六个座椅。\n")
	for _, s := range statements {
		if s.Flags != nil {
			t.Errorf("%s: %s", s.Text, s.Flags[0].Reason)
		}
	}
}

func TestSettingsRequestsAndOpeningNames(t *testing.T) {
	sources, _ := NewSources([]File{{"a.yaml", "backup:\n  include_logs: false\n"},
		{"b.md", "Could you quote for the new roof?\n\nYusuf Demir added a dark mode.\n\nThe cafe shuts at 3.30.\n"}}, "")
	for text, want := range map[string]Kind{
		"Logs are not included.": "", "Logs are included.": Sense, "She asked him to quote for the new roof.": "",
		"The cafe shuts at 3:30 pm.": "", "The cafe shuts at 3:45 pm.": Figures,
		"Thanks to Anna Kowal, there is a dark mode.": Names, "Thanks to Yusuf Demir, there is a dark mode.": "",
	} {
		if flags := slices.Concat(sources.CompareText(text).Flags, []Flag{{}}); flags[0].Kind != want {
			t.Errorf("%s: got %+v", text, flags[0])
		}
	}
}
