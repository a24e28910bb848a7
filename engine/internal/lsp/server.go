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

// A server takes messages in the order in which they come. Checks run beside that, on the latest text of each document.
type server struct {
	protocol.UnimplementedServer
	client  protocol.Client
	version string
	checker *checker
	// wake tells the worker that a document is pending.
	wake, exited chan struct{}

	// These are set by Initialize, before any document is open. canWatch says that the client can tell of changes on disk.
	encoding              protocol.PositionEncodingKind
	folders               []string
	initialized, canWatch bool

	// watched says that the client has agreed to tell of changes on disk.
	watched, shutDown atomic.Bool
	// edited says that a document has changed since the others were checked.
	edited atomic.Bool
	// recheck says that every outcome is to be forgotten, and onDisk that the projects must look at their files again.
	recheck, onDisk atomic.Bool

	mu        sync.Mutex
	documents map[uri.URI]*document
	// pending lists the documents whose diagnostics are out of date, the most urgent first.
	pending []uri.URI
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
		client: protocol.ClientDispatcher(conn), version: version, encoding: protocol.PositionEncodingKindUTF16,
		wake: make(chan struct{}, 1), exited: make(chan struct{}, 1), documents: map[uri.URI]*document{},
		checker: &checker{options: options, projects: map[string]*openProject{}},
	}
	var worker sync.WaitGroup
	defer s.checker.close()
	defer worker.Wait()
	defer cancel()
	worker.Go(func() { s.work(ctx) })
	handle := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	conn.Go(ctx, func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		var result any
		var err error = jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
		if method := request.Method(); s.initialized || method == protocol.MethodInitialize || method == protocol.MethodExit {
			// A request's own context is recycled when it ends, and a project that it opens lives longer.
			result, err = handle(jsonrpc2.DetachContext(ctx), request)
		}
		if !request.IsCall() { // A notification's error would close the connection.
			return nil, nil //nolint:nilnil // A notification has no reply.
		}
		return result, err
	})
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-conn.Done():
		return nil
	case <-s.exited:
	}
	if !s.shutDown.Load() {
		return ErrNoShutdown
	}
	return nil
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
	s.initialized = true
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

// Initialized asks the client to watch the workspace. It does not wait, since the answer comes only after it returns.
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
	s.shutDown.Store(true)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = nil
	clear(s.documents)
	return nil
}

func (s *server) Exit(context.Context) error {
	signal(s.exited)
	return nil
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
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
		s.update(item.URI, d)
	}
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	old := s.document(params.TextDocument.URI)
	if old == nil {
		return nil
	}
	text := old.text
	for _, change := range params.ContentChanges {
		switch c := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			text = c.Text
		case *protocol.TextDocumentContentChangePartial:
			places := newPlaces(text, s.encoding)
			start := places.offset(c.Range.Start)
			text = text[:start] + c.Text + text[max(start, places.offset(c.Range.End)):]
		}
	}
	s.update(old.uri, &document{uri: old.uri, path: old.path, version: params.TextDocument.Version, text: text})
	s.edited.Store(len(s.openDocuments()) > 1)
	return nil
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.update(params.TextDocument.URI, nil)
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

func (s *server) document(name uri.URI) *document {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.documents[name]
}

// update takes a document's new version, or nil once it is closed.
func (s *server) update(name uri.URI, d *document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.documents[name] = d; d == nil {
		delete(s.documents, name)
	}
	s.pending = slices.Insert(slices.DeleteFunc(s.pending, func(other uri.URI) bool { return other == name }), 0, name)
	signal(s.wake)
}

// filesChanged has every document checked again, since each may link to what has changed.
func (s *server) filesChanged() {
	s.onDisk.Store(true)
	s.queueAll()
}

// queueAll has every document checked again.
func (s *server) queueAll() {
	s.edited.Store(false)
	s.recheck.Store(true)
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.documents {
		if !slices.Contains(s.pending, name) {
			s.pending = append(s.pending, name)
		}
	}
	signal(s.wake)
}
