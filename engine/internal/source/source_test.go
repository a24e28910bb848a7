package source

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"sluice.example/sluice/rules/facts"
)

// One reader serves all the tests, so that PDFium is compiled once.
var (
	notes  []string
	reader = Reader{Note: func(text string) { notes = append(notes, text) }}
)

func expect(t *testing.T, name, data string, has []string, lacks ...string) {
	t.Helper()
	text, err := reader.Text(name, []byte(data), facts.Decode)
	if err != nil {
		text = "error: " + err.Error()
	}
	for _, want := range has {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", name, want, text)
		}
	}
	for _, unwanted := range lacks {
		if strings.Contains(text, unwanted) {
			t.Errorf("%s has %q:\n%s", name, unwanted, text)
		}
	}
}

func saved(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Each file is testdata/notice.md, as the program in its name saves it.
func TestFilesSavedByRealPrograms(t *testing.T) {
	for _, name := range []string{"pandoc.docx", "libreoffice.docx", "pandoc.html", "libreoffice.pdf"} {
		expect(t, name, saved(t, name), []string{
			"# Car park works\n", "## Costs\n", "behind the library until the new surface has fully hardened and the lines are painted.",
			"1. Move your car.\n2. Collect a permit from AT&T House.\n", "- Bring your key.\n3. Display the permit.",
			"| Item | Quantity | Price |\n|---|---|---|\n| Permit | 1 | £4.50 |\n| Spare key |  | £12.00 |",
			"在新路面完全硬化、标线画好之前，请使用图书馆后面的临时场地。", "The field closes at dusk.",
		}, "painted.1", "\n1\n", "margin")
	}
}

func wordFile(body string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, _ := archive.Create("word/document.xml")
	fmt.Fprintf(part, `<w:document xmlns:w="w"><w:body>%s</w:body></w:document>`, body)
	_ = archive.Close()
	return file.String()
}

// pdfFile has a page for each text.
func pdfFile(texts ...string) string {
	var kids, pages string
	for i, text := range texts {
		stream := "BT /F 12 Tf 72 720 Td (" + text + ") Tj ET"
		kids += fmt.Sprint(3+2*i, " 0 R ")
		pages += fmt.Sprintf("%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"+
			"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n", 3+2*i, 4+2*i)
		pages += fmt.Sprintf("%d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", 4+2*i, len(stream), stream)
	}
	return fmt.Sprintf("%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"+
		"2 0 obj <</Type/Pages/Kids[%s]/Count %d>> endobj\n%strailer <</Root 1 0 R>>\n", kids, len(texts), pages)
}

func TestOnlyWhatAReaderSeesIsRead(t *testing.T) {
	run := func(properties, text string) string {
		return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
	}
	expect(t, "a.docx", wordFile("<w:p>"+run("", "It is ")+"<w:del>"+run("", "9")+"</w:del><w:ins>"+run("", "12")+"</w:ins>"+
		run(`<w:vertAlign w:val="superscript"/>`, "3")+run("<w:vanish/>", "secret")+"</w:p>"), []string{"It is 12^3\n"})
	expect(t, "b.docx", wordFile("<w:p>"+run("", "It is ")+run("<w:strike/>", "£5")+run("<w:strike/>", "00 ")+run("", "£450")+
		"</w:p>"), []string{"It is ~~£500~~ £450\n"})
	expect(t, "a.HTM",
		`<style>p{margin:0}</style><nav>Home</nav><p hidden>secret<p style="display: none">secret`+
			`<p><a href="/x">Tea</a> is hot.<script>track()</script>`+
			`<table role="presentation"><tr><td>Total<td>12</table>`, []string{"Tea is hot.", "Total 12"}, "margin", "Home", "secret", "track", "/x")
	expect(t, "gbk.html", "<meta charset=gbk><p>\xc2\xcc\xb2\xe8", []string{"绿茶"})
}

func TestAPagesLayout(t *testing.T) {
	lines := pdfFile("The first line) Tj 0 -14 Td (The second line")
	expect(t, "turned.pdf", strings.Replace(lines, "/MediaBox", "/Rotate 90/MediaBox", 1), []string{"The first line\nThe second line"})
	expect(t, "landscape.pdf", strings.Replace(lines, "72 720 Td", "0 1 -1 0 72 72 Tm", 1), []string{"The first line\nThe second line"})
	expect(t, "wrapped.pdf",
		pdfFile("Item) Tj 200 0 Td (Cost) Tj -200 -20 Td (Fitted) Tj 0 -14 Td (wardrobe) Tj 200 14 "+
			"Td (12) Tj -200 -34 Td (Shelf) Tj 200 0 Td (3) Tj -200 -30 Td (Thanks."),
		[]string{"| Fitted wardrobe | 12 |\n| Shelf | 3 |\n\nThanks."})
}

func TestOneSpeakersCuesAreJoined(t *testing.T) {
	expect(t, "teams.vtt", "WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ann>The budget is</v>\n\n00:03.000 --> 00:05.000\n<v Ann>£12.</v>\n",
		[]string{"Ann: The budget is £12."})
	expect(t, "zh.srt", "00:00:01,000 --> 00:00:03,000\n我不同意\n\n00:00:03,000 --> 00:00:05,000\n涨价的事下周再说\n", []string{"我不同意 涨价"})
}

func TestEmail(t *testing.T) {
	const message = `From: =?utf-8?b?57u/6Iy2?= <tea@example.org>
Subject: Car park
X-Mailer: noise
Content-Type: multipart/mixed; boundary=a

--a
Content-Type: multipart/alternative; boundary=b

--b

See the other part.
--b
Content-Type: text/html; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

<ul><li>It costs =A34.</ul>
--b--
--a
Content-Type: message/rfc822

Subject: Earlier
Content-Transfer-Encoding: base64

TW92ZSB5b3VyIGNhci4=
--a
Content-Type: application/pdf
Content-Disposition: attachment; filename=map.pdf

xxxx
--a--
`
	notes = nil
	for _, end := range []string{"\n", "\r\n"} {
		expect(t, "a.eml", strings.ReplaceAll(message, "\n", end),
			[]string{"From: 绿茶 <tea@example.org>\nSubject: Car park\n", "- It costs £4.", "Move your car.", "Attachment: map.pdf"},
			"noise", "other part", "xxxx")
	}
	if len(notes) != 2 || !strings.Contains(notes[0], "map.pdf is not read") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestSubtitlesBecomeSentences(t *testing.T) {
	expect(t, "a.srt",
		"\ufeff1\r\n00:00:01,000 --> 00:00:04,000\r\nThe park will be\r\n<i>closed</i>\r\n\r\n"+
			"2\r\n00:00:04,500 --> 00:00:08,000\r\non 12 May.\r\n\r\n"+
			"3\r\n00:01:08,200 --> 00:01:09,900\r\n停车场\r\n关闭。\r\n",
		[]string{"<!-- at 00:00:01 -->\n\nThe park will be closed on 12 May.\n\n<!-- at 00:01:08 -->\n\n停车场关闭。\n"})
	expect(t, "a.vtt",
		"WEBVTT\n\nNOTE private\n\nintro\n00:01.000 --> 00:04.000 align:start\n<v Chair>We start\n\n"+
			"00:04.000 --> 00:05.000\nat<00:04.500><c> nine</c>\n\n"+
			"00:05.000 --> 00:06.000\nat nine\n<v Clerk>Tea &amp; cake.\n",
		[]string{"Chair: We start at nine\n", "Clerk: Tea & cake."}, "private", "intro", "align")
}

func TestEachPageOfAPDFHasItsLandmark(t *testing.T) {
	notes = nil
	expect(t, "a.pdf", pdfFile("One.", "", "Three."), []string{"<!-- page 1 -->\n\nOne.", "<!-- page 3 -->\n\nThree."})
	if len(notes) != 1 || !strings.HasSuffix(notes[0], "not read: 2") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestAFormIsReadWithWhatItsFieldsShow(t *testing.T) {
	expect(t, "form.pdf", saved(t, "form.pdf"), []string{"| Name: | Mara Quill |", "| Order: | A-1042 |"})
}

func TestARefusalGivesItsCause(t *testing.T) {
	for name, c := range map[string][2]string{
		"locked.pdf":  {saved(t, "locked.pdf"), "encrypted"},
		"scan.pdf":    {pdfFile("", ""), "likely a scan"},
		"text.pdf":    {"Tea.", "not a PDF"},
		"pdf.txt":     {pdfFile("One."), "extension .pdf"},
		"bomb.docx":   {wordFile(strings.Repeat(" ", mostUnpacked)), "limit of 64 MiB"},
		"locked.docx": {"\xd0\xcf\x11\xe0\xa1\xb1", "encrypted"},
		"cut.docx":    {saved(t, "pandoc.docx")[:5000], "cut short"},
		"empty.docx":  {wordFile("<w:p/>"), "no text"},
		"a.png":       {"\x89PNG\r\n\x1a\n\x00", "image/png"},
		"a.rtf":       {`{\rtf1 Tea}`, "Rich Text"},
		"locked.eml":  {"Content-Type: multipart/encrypted; boundary=a\n\n", "encrypted"},
		"a.srt":       {"Tea.", "no cue"},
	} {
		expect(t, name, c[0], []string{"error: ", c[1]})
	}
}

func TestTheRestOfTheEngineKnowsEachFormat(t *testing.T) {
	for _, f := range formats {
		for _, extension := range f.extensions {
			if !facts.IsConverted("a" + extension) {
				t.Errorf("add %s to facts.IsConverted", extension)
			}
		}
		for _, signature := range f.signatures {
			if got := Extension([]byte("\ufeff\n" + strings.ToUpper(signature))); got != f.extensions[0] {
				t.Errorf("a file that starts with %q is taken for %s", signature, got)
			}
		}
	}
}
