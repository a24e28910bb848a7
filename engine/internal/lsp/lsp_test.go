package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"pgregory.net/rapid"

	"sluice.example/sluice/engine/project"
)

// An editor is a client of a server of its own.
type editor struct {
	conn jsonrpc2.Conn
	protocol.UnimplementedClient
	testing.TB
	server    protocol.Server
	dir       string
	encoding  protocol.PositionEncodingKind
	published chan *protocol.PublishDiagnosticsParams
	version   int32
}

func (e *editor) PublishDiagnostics(_ context.Context, params *protocol.PublishDiagnosticsParams) error {
	e.published <- params
	return nil
}

func (e *editor) must(err error) {
	if e.Helper(); err != nil {
		e.Fatal(err)
	}
}

func newEditor(tb testing.TB, dir string, encoding protocol.PositionEncodingKind, sets ...string) *editor {
	e := &editor{TB: tb, encoding: encoding, published: make(chan *protocol.PublishDiagnosticsParams, 100)}
	var err error
	e.dir, err = filepath.EvalSymlinks(dir)
	e.must(err)
	near, far := net.Pipe()
	ended := make(chan error)
	go func() {
		ended <- Serve(context.Background(), far, project.Options{AllowCommands: true, Sets: sets}, "test")
	}()
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(near), jsonrpc2.WithCodec(codec{}))
	conn.Go(context.Background(), protocol.ClientHandler(e, jsonrpc2.MethodNotFoundHandler))
	e.conn, e.server = conn, protocol.ServerDispatcher(conn)
	_, err = e.server.Initialize(e.Context(), &protocol.InitializeParams{
		RootURI: new(uri.File(e.dir)),
		Capabilities: protocol.ClientCapabilities{
			General: &protocol.GeneralClientCapabilities{PositionEncodings: []protocol.PositionEncodingKind{encoding}},
		},
	})
	e.must(err)
	tb.Cleanup(func() {
		e.must(e.server.Shutdown(context.Background()))
		e.must(e.server.Exit(context.Background()))
		e.must(<-ended)
		_ = conn.Close()
	})
	return e
}

func (e *editor) uri(name string) uri.URI { return uri.File(filepath.Join(e.dir, name)) }

func (e *editor) write(name, text string) {
	e.must(os.WriteFile(filepath.Join(e.dir, name), []byte(text), 0o666))
}

func (e *editor) open(name, text string) {
	e.must(e.server.DidOpen(e.Context(),
		&protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: e.uri(name), Text: text}}))
}

func (e *editor) change(name string, place protocol.Range, text string) {
	e.version++
	change := &protocol.TextDocumentContentChangePartial{Range: place, Text: text}
	params := &protocol.DidChangeTextDocumentParams{ContentChanges: []protocol.TextDocumentContentChangeEvent{change}}
	params.TextDocument.URI, params.TextDocument.Version = e.uri(name), e.version
	e.must(e.server.DidChange(e.Context(), params))
}

// await waits until a file's diagnostics start with these lines.
func (e *editor) await(name string, want ...string) {
	e.Helper()
	var got []string
	for timeout := time.After(time.Minute); ; {
		select {
		case <-timeout:
			e.Fatalf("%s has %q, want %q", name, got, want)
		case params := <-e.published:
			if params.URI != e.uri(name) {
				continue
			}
			got = nil
			for _, d := range params.Diagnostics {
				got = append(got, fmt.Sprintf("%d:%d-%d:%d %s: %s", d.Range.Start.Line, d.Range.Start.Character, d.Range.End.Line,
					d.Range.End.Character, d.Code, d.Message))
			}
			if slices.EqualFunc(got, want, strings.HasPrefix) {
				return
			}
		}
	}
}

// actions returns the text as each action at a position would leave it.
func (e *editor) actions(name, text string, at protocol.Position) map[string]string {
	actions, err := e.server.CodeAction(e.Context(),
		&protocol.CodeActionParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.uri(name)}, Range: protocol.Range{Start: at, End: at}})
	e.must(err)
	texts := map[string]string{}
	for _, one := range actions {
		action, places, edited := one.(*protocol.CodeAction), newPlaces(text, e.encoding), text
		for _, edit := range slices.Backward(action.Edit.Changes[e.uri(name)]) {
			edited = edited[:places.offset(edit.Range.Start)] + edit.NewText + edited[places.offset(edit.Range.End):]
		}
		texts[action.Title] = edited
	}
	return texts
}

const settings = `[rules]
plain = { expr = 'prefer({"utilize": "use"})', description = "Short words", url = "https://example.com/plain" }
links = "no-broken-links"
asked = { ask = "Is it kind?" }
ran = { command = ["false"] }
`

func TestDiagnosticsAreInTheClientsUnitsAndFollowEdits(t *testing.T) {
	for encoding, start := range map[protocol.PositionEncodingKind]uint32{"utf-8": 8, "utf-16": 4, "utf-32": 3} {
		e := newEditor(t, t.TempDir(), encoding)
		e.write("sluice.toml", settings)
		e.open("new.md", "# A\r\n🍵茶 utilize\r\n")
		e.await("new.md", fmt.Sprintf(`1:%d-1:%d plain: use "use" instead`, start, start+7))
		e.change("new.md", protocol.Range{Start: protocol.Position{Line: 1, Character: start},
			End: protocol.Position{Line: 1, Character: 99}}, "[a](#b)")
		e.await("new.md", fmt.Sprintf(`1:%d-1:%d links: `, start, start+7))
		e.must(e.server.DidClose(t.Context(),
			&protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.uri("new.md")}}))
		e.await("new.md")
	}
}

func TestActionsAndHover(t *testing.T) {
	const text = "\ufeff# Utilize it\r\n\r\n| a |\r\n|---|\r\n| utilize |\r\n"
	e := newEditor(t, t.TempDir(), "utf-16")
	e.write("sluice.toml", settings)
	e.open("a.md", text)
	all := strings.NewReplacer("Utilize", "Use", "utilize", "use").Replace(text)
	for at, want := range map[protocol.Position]map[string]string{
		{Line: 0, Character: 4}: {
			`Replace with "Use"`: strings.Replace(text, "Utilize", "Use", 1), "Fix all that Sluice can": all,
			"Switch off plain on this line": strings.Replace(text, "# ", "<!-- sluice-disable-next-line plain -->\r\n# ", 1),
		},
		{Line: 4, Character: 4}: {
			`Replace with "use"`: strings.Replace(text, "utilize", "use", 1), "Fix all that Sluice can": all,
			"Switch off plain on this line": strings.Replace(text, "utilize", "utilize <!-- sluice-disable-line plain -->", 1),
		},
	} {
		if got := e.actions("a.md", text, at); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("at %v: got %q, want %q", at, got, want)
		}
	}
	params := &protocol.HoverParams{}
	params.TextDocument.URI, params.Position = e.uri("a.md"), protocol.Position{Line: 4, Character: 3}
	hover, err := e.server.Hover(t.Context(), params)
	if err != nil || hover.Contents.(*protocol.MarkupContent).Value != "plain: Short words\nhttps://example.com/plain" {
		t.Errorf("got %+v, %v", hover, err)
	}
}

func TestAWaiverLeavesThePageAsItReads(t *testing.T) {
	const comment = "<!-- sluice-disable-line plain -->"
	for _, c := range []struct {
		text string
		line uint32
		want string
	}{
		{"utilize [a](\na.md) c\n", 0, "<!-- sluice-disable-next-line plain -->\nutilize [a](\na.md) c\n"},
		{"b\nutilize [a](\na.md) c\n", 1, ""},
		{"utilize a\n--flag b\n", 0, "utilize a " + comment + "\n--flag b\n"},
		{"utilize 很好\n继续\n", 0, "utilize 很好" + comment + "\n继续\n"},
	} {
		e := newEditor(t, t.TempDir(), "utf-16")
		e.write("sluice.toml", settings)
		e.open("a.md", c.text)
		if got := e.actions("a.md", c.text, protocol.Position{Line: c.line, Character: 1})["Switch off plain on this line"]; got != c.want {
			t.Errorf("%q becomes %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAnEditReachesThePagesThatLinkToIt(t *testing.T) {
	e := newEditor(t, t.TempDir(), "utf-16")
	e.write("sluice.toml", settings)
	e.write("b.md", "# X\n")
	e.open("b.md", "# X\n")
	e.open("a.md", "[b](b.md#x)\n")
	e.await("a.md")
	e.change("b.md", protocol.Range{Start: protocol.Position{Character: 2}, End: protocol.Position{Character: 3}}, "Y")
	e.await("a.md", "0:0-0:11 links")
	e.must(e.server.DidClose(t.Context(),
		&protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.uri("b.md")}}))
	e.await("a.md")
}

func TestTheConfigurationIsReloadedAndItsFaultIsADiagnostic(t *testing.T) {
	e := newEditor(t, t.TempDir(), "utf-16")
	e.open("a.md", "We utilize TODO")
	e.await("a.md", "0:11-0:15 no-placeholders")
	e.write("sluice.toml", "[rules]\na = 'wrods > 1'\n")
	e.await("a.md", "0:0-0:15 configuration: nothing is checked: sluice.toml:2")
	e.await("sluice.toml", `1:0-2:0 configuration: rule a: unknown name "wrods"`)
	e.write("sluice.toml", settings)
	e.await("a.md", "0:3-0:10 plain")
	e.await("sluice.toml")
	e.write("sluice.baseline", "version 1\n\"a.md\" \"plain\" \"utilize\"\n")
	e.await("a.md")
}

func TestPositionsAndOffsetsAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "茶", "🍵", "\n", "\r\n", "\rb"})).Draw(t, "parts")
		places := newPlaces(strings.Join(parts, ""),
			rapid.SampledFrom([]protocol.PositionEncodingKind{"utf-8", "utf-16", "utf-32"}).Draw(t, "encoding"))
		for range 10 {
			offset := len(strings.Join(parts[:rapid.IntRange(0, len(parts)).Draw(t, "part")], ""))
			if got := places.offset(places.position(offset)); got != offset {
				t.Fatalf("%d comes back as %d", offset, got)
			}
		}
	})
}

func TestADecodedReplyOutlivesItsBuffer(t *testing.T) {
	var actions []protocol.CommandOrCodeAction
	data := []byte(`[{"title":"Fix","kind":"quickfix"}]`)
	err := codec{}.Unmarshal(data, &actions)
	clear(data)
	if err != nil || actions[0].(*protocol.CodeAction).Title != "Fix" {
		t.Errorf("got %+v, %v", actions, err)
	}
}

func TestTheServerOutlivesACancelAndSeesTheDisk(t *testing.T) {
	e := newEditor(t, t.TempDir(), protocol.PositionEncodingKindUTF16)
	e.write("sluice.toml", settings)
	e.must(e.conn.Notify(t.Context(), "$/cancelRequest", map[string]int{"id": 1}))
	e.open("a.md", "See [the plan](plan.md).\n")
	e.await("a.md", "0:4-0:23 links")
	e.write("plan.md", "# Plan\n")
	e.await("a.md")
}

func TestANewBufferIsChecked(t *testing.T) {
	e := newEditor(t, t.TempDir(), protocol.PositionEncodingKindUTF16)
	e.write("sluice.toml", settings)
	e.must(e.server.DidOpen(t.Context(),
		&protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: "untitled:1", LanguageID: "markdown",
			Text: "We utilize it."}}))
	if params := <-e.published; params.URI != "untitled:1" || len(params.Diagnostics) != 1 {
		t.Errorf("got %+v", params)
	}
}

func TestNoActionEditsAFlagOrAFormula(t *testing.T) {
	const text = "Pass --utilize for $a +\nb$ here.\n"
	e := newEditor(t, t.TempDir(), protocol.PositionEncodingKindUTF16, "encoding=windows-1252")
	e.write("sluice.toml", settings)
	e.open("a.md", text)
	for title, edited := range e.actions("a.md", text, protocol.Position{Character: 9}) {
		if !strings.Contains(edited, text) {
			t.Errorf("%s gives %q", title, edited)
		}
	}
	e.open("b.md", "Café: utilize it.")
	if got := e.actions("b.md", "Café: utilize it.", protocol.Position{Character: 9})[`Replace with "use"`]; got != "Café: use it." {
		t.Errorf("got %q", got)
	}
}

func TestARequestBeforeInitializeIsRefused(t *testing.T) {
	near, far := net.Pipe()
	ended := make(chan error)
	go func() { ended <- Serve(context.Background(), far, project.Options{}, "test") }()
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(near), jsonrpc2.WithCodec(codec{}))
	conn.Go(context.Background(), jsonrpc2.MethodNotFoundHandler)
	defer conn.Close()
	server := protocol.ServerDispatcher(conn)
	if refusal, ok := errors.AsType[*jsonrpc2.Error](server.Shutdown(t.Context())); !ok || refusal.Code != jsonrpc2.ServerNotInitialized {
		t.Errorf("got %v", refusal)
	}
	if err := cmp.Or(server.Exit(t.Context()), <-ended); !errors.Is(err, ErrNoShutdown) {
		t.Errorf("got %v", err)
	}
}
