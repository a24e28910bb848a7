// Package lsp is a language server that shows a project's findings in an editor, and mends them there.
package lsp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sluice.example/sluice/engine/project"
)

// A server takes messages in the order in which they come, and checks documents while none is waiting.
// One goroutine does both, in [server.work], so the documents and projects need no lock.
type server struct {
	protocol.UnimplementedServer
	client  protocol.Client
	version string
	options project.Options
	// inbox has a function that handles each message that is waiting.
	inbox chan func()

	// These are set by Initialize, before any document is open. canWatch says that the client can tell of changes on disk.
	encoding protocol.PositionEncodingKind
	folders  []string
	canWatch bool
	// watched says that the client has agreed to do so.
	watched atomic.Bool

	documents map[uri.URI]*document
	// pending lists the documents whose diagnostics are out of date, the most urgent first.
	pending []uri.URI
	// edited says that a document has changed since the others were checked.
	edited bool
	// projects are by folder, and faults has the diagnostics that are shown in their configuration files.
	projects map[string]*openProject
	faults   map[uri.URI][]protocol.Diagnostic
}

// codec is the protocol's own. Its ready-made connection is not used, since that handles edits in any order.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error) { return protocol.Marshal(value) }

// Unmarshal decodes a copy, since a reply's strings can point into data, which the connection reuses.
func (codec) Unmarshal(data []byte, into any) error {
	return protocol.Unmarshal(slices.Clone(data), into)
}

// ErrNoShutdown is for a client that did not end as the protocol asks.
var ErrNoShutdown = errors.New("the client said to exit before it said to shut down")

// Serve answers one client until it says to exit, or goes away.
func Serve(ctx context.Context, stream io.ReadWriteCloser, options project.Options, version string) error {
	ctx, cancel := context.WithCancel(ctx)
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{}))
	s := &server{
		client: protocol.ClientDispatcher(conn), version: version, options: options, encoding: protocol.PositionEncodingKindUTF16,
		inbox: make(chan func(), 1000), documents: map[uri.URI]*document{}, projects: map[string]*openProject{},
	}
	var worker sync.WaitGroup
	defer worker.Wait()
	defer cancel()
	worker.Go(func() { s.work(ctx) })
	isInitialized, exitErr, exited := false, ErrNoShutdown, make(chan error, 1)
	conn.Go(ctx, func(_ context.Context, request *jsonrpc2.Request) (result any, err error) {
		switch method := request.Method(); {
		case method == protocol.MethodExit:
			exited <- exitErr
		case isInitialized && method == protocol.MethodShutdown: // The reply does not wait for a slow check.
			exitErr = nil
			s.post(ctx, request)
		case request.IsCall() && (isInitialized || method == protocol.MethodInitialize):
			reply := <-s.post(ctx, request)
			if reply.err == nil {
				isInitialized = true
			}
			return reply.result, reply.err
		case request.IsCall():
			err = jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
		case isInitialized: // A notification's error is dropped, since it would close the connection.
			s.post(ctx, request)
		}
		return result, err
	})
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-conn.Done():
		return nil
	case err := <-exited:
		return err
	}
}

type reply struct {
	result any
	err    error
}

// post puts a message in the inbox. It copies the request, which the connection recycles.
func (s *server) post(ctx context.Context, request *jsonrpc2.Request) <-chan reply {
	request, replies := request.Clone(), make(chan reply, 1)
	s.inbox <- func() {
		result, err := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)(ctx, request)
		replies <- reply{result, err}
	}
	return replies
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	if general := params.Capabilities.General; general != nil {
		isKnown := func(e protocol.PositionEncodingKind) bool { return e == "utf-8" || e == "utf-16" || e == "utf-32" }
		if i := slices.IndexFunc(general.PositionEncodings, isKnown); i >= 0 {
			s.encoding = general.PositionEncodings[i]
		}
	}
	if w := params.Capabilities.Workspace; w != nil && w.DidChangeWatchedFiles != nil {
		s.canWatch = *cmp.Or(w.DidChangeWatchedFiles.DynamicRegistration, new(false))
	}
	folders, _ := params.WorkspaceFolders.Get()
	for _, folder := range folders {
		s.folders = append(s.folders, pathOf(folder.URI))
	}
	if root := params.RootURI; root != nil { //nolint:staticcheck // Some clients send nothing else.
		s.folders = append(s.folders, pathOf(*root))
	}
	kinds := []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, fixAll}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "sluice", Version: protocol.NewOptional(s.version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: s.encoding, HoverProvider: protocol.Boolean(true),
			CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: kinds},
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
			},
		},
	}, nil
}

// Initialized asks the client to watch the workspace. It does not wait, since a request that comes first would hold up the answer.
func (s *server) Initialized(ctx context.Context, _ *protocol.InitializedParams) error {
	if s.canWatch {
		watch := &protocol.RegistrationParams{Registrations: []protocol.Registration{{
			ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
			RegisterOptions: protocol.LSPAny(`{"watchers":[{"globPattern":"**/*"}]}`),
		}}}
		go func() { s.watched.Store(s.client.RegisterCapability(ctx, watch) == nil) }()
	}
	return nil
}

func (s *server) Shutdown(context.Context) error {
	s.pending = nil
	clear(s.documents)
	return nil
}

// DidOpen takes a new Markdown buffer for a file at the top of the first workspace. It passes over any other document that is no file.
func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	item := params.TextDocument
	d := &document{uri: item.URI, version: item.Version, text: item.Text}
	extension := map[string]string{"markdown": ".md", "mdx": ".mdx"}[string(item.LanguageID)]
	if name, isNew := strings.CutPrefix(string(item.URI), "untitled:"); item.URI.IsFile() {
		d.path = pathOf(item.URI)
	} else if isNew && extension != "" && len(s.folders) > 0 {
		d.path = filepath.Join(s.folders[0], filepath.Base(name)+extension)
	}
	if d.path != "" {
		s.documents[d.uri] = d
		s.queueFirst(d.uri)
	}
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	d := s.documents[params.TextDocument.URI]
	if d == nil {
		return nil
	}
	for _, change := range params.ContentChanges {
		switch c := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			d.text = c.Text
		case *protocol.TextDocumentContentChangePartial:
			places := newPlaces(d.text, s.encoding)
			start := places.offset(c.Range.Start)
			d.text = d.text[:start] + c.Text + d.text[max(start, places.offset(c.Range.End)):]
		}
	}
	d.version, d.checked = params.TextDocument.Version, nil
	s.edited = len(s.documents) > 1
	s.queueFirst(d.uri)
	return nil
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	delete(s.documents, params.TextDocument.URI)
	s.queueFirst(params.TextDocument.URI)
	s.filesChanged()
	return nil
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.filesChanged()
	return nil
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.filesChanged()
	return nil
}

func (s *server) queueFirst(name uri.URI) {
	s.pending = slices.Insert(slices.DeleteFunc(s.pending, func(other uri.URI) bool { return other == name }), 0, name)
}

// filesChanged has every document checked again, since each may link to what has changed.
func (s *server) filesChanged() {
	s.refresh()
	s.queueAll()
}

// queueAll has every document checked again.
func (s *server) queueAll() {
	s.edited = false
	for name, d := range s.documents {
		d.checked = nil
		if !slices.Contains(s.pending, name) {
			s.pending = append(s.pending, name)
		}
	}
}
