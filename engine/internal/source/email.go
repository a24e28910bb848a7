package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/mail"
	"golang.org/x/net/html/charset"

	"sluice.example/sluice/rules/facts"
)

func init() { message.CharsetReader = charset.NewReaderLabel }

// deepestPart bounds the parts within parts, and the messages forwarded within messages.
const deepestPart = 20

// readEmail returns a message's headers and body, with any message that it forwards. An attachment is named, and not read.
func readEmail(f file) (string, error) {
	text, err := f.message(bytes.NewReader(bytes.TrimPrefix(f.data, []byte("\ufeff"))), 0)
	if err != nil {
		return "", fmt.Errorf("it cannot be read as an email (%w); save it again from the mail program, or save its text", err)
	}
	return facts.UnixLines(text), nil
}

func (f file) message(in io.Reader, depth int) (string, error) {
	entity, err := message.Read(in)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, name := range []string{"From", "To", "Cc", "Date", "Subject"} {
		if value, _ := entity.Header.Text(name); value != "" { // One that cannot be decoded comes as it is.
			out.WriteString(name + ": " + squeeze(value) + "\n")
		}
	}
	body, err := f.part(entity, depth)
	return out.String() + "\n" + body, err
}

func (f file) part(entity *message.Entity, depth int) (string, error) {
	kind, _, _ := entity.Header.ContentType()
	disposition, _, _ := entity.Header.ContentDisposition()
	switch {
	case depth > deepestPart:
		return "", fmt.Errorf("its parts nest more than %d deep", deepestPart)
	case kind == "multipart/encrypted", strings.HasSuffix(kind, "pkcs7-mime"):
		return "", errors.New("it is encrypted")
	case strings.HasPrefix(kind, "multipart/"):
		return f.parts(entity.MultipartReader(), kind == "multipart/alternative", depth+1)
	case kind == "message/rfc822":
		return f.message(entity.Body, depth+1)
	case disposition == "attachment", kind != "text/plain" && kind != "text/html":
		name, _ := (&mail.AttachmentHeader{Header: entity.Header}).Filename()
		if disposition == "attachment" || name != "" && entity.Header.Get("Content-Id") == "" {
			f.note("its attachment %s is not read; save that, and name it as a source too", cmp.Or(name, kind))
			return "Attachment: " + cmp.Or(name, kind), nil
		}
		return "", nil
	}
	body, err := io.ReadAll(entity.Body)
	if err != nil || kind == "text/plain" {
		return string(body), err
	}
	return readHTML(file{data: body})
}

// parts joins them all, or of alternatives takes the last that has text, which is the richest.
func (f file) parts(reader message.MultipartReader, areAlternatives bool, depth int) (string, error) {
	var texts []string
	for {
		entity, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return strings.Join(texts, "\n\n"), nil
		} else if err != nil {
			return "", err
		}
		text, err := f.part(entity, depth)
		switch text = strings.TrimSpace(text); {
		case err != nil:
			return "", err
		case text != "" && areAlternatives:
			texts = []string{text}
		case text != "":
			texts = append(texts, text)
		}
	}
}
