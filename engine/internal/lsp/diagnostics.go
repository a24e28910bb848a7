package lsp

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// work checks documents as they change. Every second it looks at the configuration, and checks again the documents
// that may link to an edited one.
func (s *server) work(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	shown := map[uri.URI][]protocol.Diagnostic{}
	for ticks := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		case <-ticker.C:
			if ticks++; s.isOutOfDate() || !s.watched.Load() && s.poll(ctx, ticks) {
				s.filesChanged()
			} else if s.edited.Load() {
				s.queueAll()
			}
		}
		for name := s.next(); name != "" && ctx.Err() == nil; name = s.next() {
			s.diagnose(ctx, name, shown)
			s.showFaults(ctx, shown)
		}
	}
}

// poll stands in for a client that does not say when files change. It reports whether a check of the open documents
// now goes another way. Less often it reads a site's addresses again.
func (s *server) poll(ctx context.Context, ticks int) bool {
	const checkEvery, listEvery = 2, 20 // These are in seconds.
	s.checker.Lock()
	defer s.checker.Unlock()
	if ticks%listEvery == 0 {
		s.checker.refresh()
	}
	return ticks%checkEvery == 0 && slices.ContainsFunc(s.openDocuments(), func(d *document) bool {
		o := d.checked
		if o == nil || o.err != nil || o.project.Project == nil || len(o.results) == 0 {
			return false
		}
		results, err := o.run(ctx, o.options)
		return err != nil || !reflect.DeepEqual(results, o.results)
	})
}

// next takes the most urgent of the pending documents, or returns "".
func (s *server) next() (name uri.URI) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) > 0 {
		name, s.pending = s.pending[0], s.pending[1:]
	}
	return name
}

func (s *server) openDocuments() []*document {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.documents))
}

// isOutOfDate reports whether a document's last check could have gone another way with the configuration as it is now.
func (s *server) isOutOfDate() bool {
	s.checker.Lock()
	defer s.checker.Unlock()
	isCurrent := map[*openProject]bool{}
	return slices.ContainsFunc(s.openDocuments(), func(d *document) bool {
		if d.checked == nil {
			return false
		}
		p := d.checked.project
		isCurrent[p] = isCurrent[p] || p.Project != nil && p.IsCurrent()
		return !isCurrent[p] || p.dir != s.checker.folderOf(d.path, s.folders)
	})
}

// outcomeOf checks a document, unless this version has been. The caller holds the checker's lock.
func (s *server) outcomeOf(ctx context.Context, d *document) *outcome {
	recheck, open := s.recheck.Swap(false), s.openDocuments()
	if s.onDisk.Swap(false) {
		s.checker.refresh()
	}
	if recheck {
		for _, other := range open {
			other.checked = nil
		}
	}
	if d.checked == nil || d.checked.project.Project == nil {
		d.checked = s.checker.check(ctx, d, open, s.folders)
	}
	return d.checked
}

// diagnose publishes a document's diagnostics, or none once it is closed. shown has the faults of configuration files.
func (s *server) diagnose(ctx context.Context, name uri.URI, shown map[uri.URI][]protocol.Diagnostic) {
	params := &protocol.PublishDiagnosticsParams{URI: name, Diagnostics: append([]protocol.Diagnostic{}, shown[name]...)}
	if d := s.document(name); d != nil {
		s.checker.Lock()
		o := s.outcomeOf(ctx, d)
		s.checker.Unlock()
		params.Version = protocol.NewOptional(d.version)
		if fault, _ := faultIn(o.project.dir, o.err); fault != "" && pathOf(fault) == d.path {
			return // The fault is shown at its own line.
		}
		params.Diagnostics = o.diagnostics(newPlaces(d.text, s.encoding))
	}
	if ctx.Err() == nil {
		_ = s.client.PublishDiagnostics(ctx, params) // If the client has gone, the connection ends.
	}
}

// showFaults puts the error of each project that cannot be checked at its file and line, and clears the mended ones.
func (s *server) showFaults(ctx context.Context, shown map[uri.URI][]protocol.Diagnostic) {
	faults := map[uri.URI][]protocol.Diagnostic{}
	s.checker.Lock()
	open := s.openDocuments()
	for dir, p := range s.checker.projects {
		if !slices.ContainsFunc(open, func(d *document) bool { return d.checked == nil || d.checked.project == p }) {
			p.close()
			delete(s.checker.projects, dir)
		} else if name, diagnostic := faultIn(dir, p.err); name != "" {
			faults[name] = []protocol.Diagnostic{diagnostic}
		}
	}
	s.checker.Unlock()
	for name := range shown {
		if faults[name] == nil {
			faults[name] = []protocol.Diagnostic{}
		}
	}
	for name, diagnostics := range faults {
		if !reflect.DeepEqual(shown[name], diagnostics) && ctx.Err() == nil {
			_ = s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: name, Diagnostics: diagnostics})
		}
		if shown[name] = diagnostics; len(diagnostics) == 0 {
			delete(shown, name)
		}
	}
}

// faultIn returns the file that an error names at its start, and a diagnostic for that line. The file is "" if it names none.
func faultIn(dir string, err error) (uri.URI, protocol.Diagnostic) {
	parts := located().FindStringSubmatch(fmt.Sprint(err))
	if parts == nil {
		return "", protocol.Diagnostic{}
	}
	path := parts[1]
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	line, _ := strconv.ParseUint(parts[2], 10, 31)
	end := uint32(max(line, 1))
	place := protocol.Range{Start: protocol.Position{Line: end - 1}, End: protocol.Position{Line: end}}
	return uri.File(path), newDiagnostic(place, rules.Error, "configuration", parts[3])
}

var located = wording.Pattern(`(?s)^((?:[A-Za-z]:)?[^:\n]+):(\d+): (.*)`)

var severities = map[rules.Severity]protocol.DiagnosticSeverity{
	rules.Error: protocol.DiagnosticSeverityError, rules.Warning: protocol.DiagnosticSeverityWarning,
	rules.Info: protocol.DiagnosticSeverityInformation,
}

func newDiagnostic(place protocol.Range, severity rules.Severity, code, message string) protocol.Diagnostic {
	return protocol.Diagnostic{
		Range: place, Severity: severities[severity], Source: protocol.NewOptional("sluice"),
		Code: protocol.String(code), Message: protocol.String(message),
	}
}

// diagnostics also has one for each check that could not be made, so that a page with none has passed.
func (o *outcome) diagnostics(places *places) []protocol.Diagnostic {
	all, firstLine := []protocol.Diagnostic{}, places.between(places.at(1, 1), places.at(1, math.MaxInt))
	if o.err != nil {
		return append(all, newDiagnostic(firstLine, rules.Error, "configuration", "nothing is checked: "+o.err.Error()))
	}
	said := map[string]bool{}
	for _, r := range o.results {
		if r.Status == rules.Incomplete && !said[r.Reason] {
			all, said[r.Reason] = append(all, newDiagnostic(firstLine, rules.Error, r.Rule, "incomplete: "+r.Reason)), true
		}
		for _, f := range r.Findings {
			all = append(all, diagnosticOf(places, r, f))
		}
	}
	return all
}

// relocate moves a finding in another file, which a rule has read, to the first line of the document that was checked.
func relocate(r rules.Result, f api.Finding) api.Finding {
	if f.Path != r.Path {
		return api.Finding{Line: 1, Column: 1, Message: fmt.Sprintf("%s:%d: %s", f.Path, f.Line, f.Message), Suggestion: f.Suggestion}
	}
	return f
}

func diagnosticOf(places *places, r rules.Result, f api.Finding) protocol.Diagnostic {
	f = relocate(r, f)
	if f.Suggestion != "" {
		f.Message += "\n" + f.Suggestion
	}
	diagnostic := newDiagnostic(places.between(places.span(f)), r.Severity, r.Rule, f.Message)
	diagnostic.CodeDescription.Href = uri.URI(r.URL)
	return diagnostic
}
