package dataformat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func rowsOf(format, text string) string {
	table, mistake := ReadTable(format, text)
	if mistake != nil {
		return fmt.Sprint("line ", 1+strings.Count(text[:mistake.Offset], "\n"), ": ", mistake.Message)
	}
	data, _ := json.Marshal(table.Values())
	return string(data)
}

func TestASpreadsheetsFileReadsAsACleanOne(t *testing.T) {
	const want = `[{"code":"007","name":"Tea, green","price":1.5},{"code":"12","name":"5\" cake","price":null}]`
	for name, text := range map[string]string{
		"clean":         "name,price,code\n\"Tea, green\",1.5,007\n\"5\"\" cake\",,12\n",
		"semicolons":    "name;price;code\nTea, green;1,50;007\n\"5\"\" cake\";;12\n",
		"tabs":          "name\tprice\tcode\nTea, green\t1.5\t007\n5\" cake\t\t12",
		"a separator":   "sep=|\nname|price|code\nTea, green|1.5|007\n5\" cake||12\n",
		"title, blanks": "Prices, in May;;;\n;;;\nname;price;code;\nTea, green;1.5;007;\n\n;;;\n5\" cake;;12;\n;;;\n",
		"a margin":      ",Prices,,\n,name,price,code\n,\"Tea, green\",1.5,007\n,\"5\"\" cake\",,12\n",
	} {
		if got := rowsOf("csv", text); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestThousandsMayBeMarked(t *testing.T) {
	for _, text := range []string{"a,b\n\"1,200.50\",\"3,000\"\n", "a;b\n1.200,50;3.000,00\n", "a;b\n1200,5;3.000\n"} {
		if got := rowsOf("csv", text); got != `[{"a":1200.5,"b":3000}]` {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestRowsThatCannotBeTrustedNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,2\n1,2,3\n":              "line 3: column 3",
		"a;b\n1;2;3\n":                   "line 2: column 3",
		"message\nHello, you\n":          "line 2: column 2",
		"a,a\n1,2\n":                     "line 1: two columns",
		"a,b\n\n\"1,2\n3,4\n":            "line 3: a quoted cell",
		"a,b\n1,55\" TV\n2,\"Tea\n3,4\n": "line 3: a quoted cell",
		"From:,May,\na,b,c\n":            "line 2: column 3",
	} {
		if got := rowsOf("csv", text); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s", text, got)
		}
	}
	if got := rowsOf("jsonl", "{}\n\n{\"a\":}\n"); !strings.HasPrefix(got, "line 3: invalid JSON") {
		t.Errorf("got %s", got)
	}
}

func TestASheetGoesOnPastAMistake(t *testing.T) {
	const text = "Prices;\nname; price\n\n\"a\nb\";1;2\n;\n\"c\"d\";3\n"
	sheet := ReadSheet("csv", text)
	var got []string
	for _, r := range sheet.Records {
		got = append(got, text[r.Start:r.End]+" = "+strings.Join(r.Cells, "|"))
	}
	want := []string{"Prices; = Prices|", "name; price = name| price", "\"a\nb\";1;2 = a\nb|1|2", "; = |", `"c"d";3 = c"d|3`}
	if sheet.Separator != ';' || sheet.Header != 1 || !slices.Equal(got, want) {
		t.Errorf("got %q, header %d, %q", sheet.Separator, sheet.Header, got)
	}
}

func TestEachPlaceInJSONHoldsItsValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.MapOfN(rapid.String(), rapid.SliceOfN(rapid.String(), 1, 4), 1, 4).Draw(t, "value")
		data, _ := json.MarshalIndent(value, "", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
		root := Locate("json", string(data))
		for key, list := range value {
			for i, want := range list {
				if p := root.Child(key).Child(fmt.Sprint(i)); CellOf(string(data[p.From:p.To])) != want {
					t.Fatalf("%q, %d: got %s", key, i, data[p.From:p.To])
				}
			}
		}
	})
}
