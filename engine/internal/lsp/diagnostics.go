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

// work handles messages and checks documents. Every second it looks at the configuration, and checks again the documents
// that may link to an edited one.
func (s *server) work(ctx context.Context) {
	seconds, ticks := time.Tick(time.Second), 0
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case handle := <-s.inbox:
			handle()
		case <-seconds:
			ticks++
			if s.isOutOfDate() || !s.watched.Load() && s.poll(ctx, ticks) {
				s.filesChanged()
			} else if s.edited {
				s.queueAll()
			}
		}
		for len(s.pending) > 0 && len(s.inbox) == 0 && ctx.Err() == nil {
			s.diagnose(ctx, s.pending[0])
			s.showFaults(ctx)
			s.pending = s.pending[1:]
		}
	}
	for _, p := range s.projects {
		p.close()
	}
}

// poll stands in for a client that does not say when files change. It reports whether a check of the open documents
// now goes another way. Less often it reads a site's addresses again.
func (s *server) poll(ctx context.Context, ticks int) bool {
	const checkEvery, listEvery = 2, 20 // These are in seconds.
	if ticks%listEvery == 0 {
		s.refresh()
	}
	if ticks%checkEvery != 0 {
		return false
	}
	for _, d := range s.documents {
		if o := d.checked; o != nil && o.err == nil && o.project.Project != nil && len(o.results) > 0 {
			if results, err := o.run(ctx, d.text); err != nil || !reflect.DeepEqual(results, o.results) {
				return true
			}
		}
	}
	return false
}

// isOutOfDate reports whether a document's last check could have gone another way with the configuration as it is now.
func (s *server) isOutOfDate() bool {
	for _, p := range s.projects {
		if p.Project == nil || !p.IsCurrent() {
			return true
		}
	}
	for _, d := range s.documents {
		if d.checked != nil && d.checked.project.dir != s.folderOf(d.path) {
			return true
		}
	}
	return false
}

// diagnose publishes a document's diagnostics. Once it is closed, it has only any fault of the configuration.
func (s *server) diagnose(ctx context.Context, name uri.URI) {
	d := s.documents[name]
	if d == nil {
		s.publish(ctx, protocol.PublishDiagnosticsParams{URI: name, Diagnostics: s.faults[name]})
		return
	}
	o := s.check(ctx, d)
	if fault, _ := faultIn(o.project.dir, o.err); fault == "" || pathOf(fault) != d.path { // A fault is shown at its own line.
		diagnostics := o.diagnostics(newPlaces(d.text, s.encoding))
		s.publish(ctx, protocol.PublishDiagnosticsParams{URI: name, Version: protocol.NewOptional(d.version), Diagnostics: diagnostics})
	}
}

func (s *server) publish(ctx context.Context, params protocol.PublishDiagnosticsParams) {
	if ctx.Err() == nil {
		_ = s.client.PublishDiagnostics(ctx, &params) // If the client has gone, the connection ends.
	}
}

// showFaults puts the error of each project that cannot be checked at its file and line, and clears the mended ones.
// It closes the projects that no document needs.
func (s *server) showFaults(ctx context.Context) {
	shown, open := s.faults, slices.Collect(maps.Values(s.documents))
	s.faults = map[uri.URI][]protocol.Diagnostic{}
	for dir, p := range s.projects {
		if !slices.ContainsFunc(open, func(d *document) bool { return d.checked == nil || d.checked.project == p }) {
			p.close()
			delete(s.projects, dir)
		} else if name, diagnostic := faultIn(dir, p.err); name != "" {
			s.faults[name] = []protocol.Diagnostic{diagnostic}
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(shown)), maps.Keys(s.faults))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if !reflect.DeepEqual(shown[name], s.faults[name]) {
			s.publish(ctx, protocol.PublishDiagnosticsParams{URI: name, Diagnostics: s.faults[name]})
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
func (o *outcome) diagnostics(places *places) (all []protocol.Diagnostic) {
	firstLine := places.between(places.at(1, 1), places.at(1, math.MaxInt))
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
