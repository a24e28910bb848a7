package lsp

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

const fixAll = protocol.CodeActionKindSourceFixAll + ".sluice"

// A query is a request about the latest version of one document.
type query struct {
	*document
	*outcome
	*places
}

// withQuery calls answer, unless the document is not open or could not be checked.
func (s *server) withQuery(ctx context.Context, name uri.URI, answer func(query)) {
	if d := s.documents[name]; d != nil && s.check(ctx, d).err == nil {
		answer(query{d, d.checked, newPlaces(d.text, s.encoding)})
	}
}

// findingsIn yields the findings that touch a range.
func (q query) findingsIn(place protocol.Range) iter.Seq2[rules.Result, api.Finding] {
	from, to := q.offset(place.Start), q.offset(place.End)
	return func(yield func(rules.Result, api.Finding) bool) {
		for _, r := range q.results {
			for _, f := range r.Findings {
				if start, end := q.span(relocate(r, f)); start <= to && from <= end && !yield(r, f) {
					return
				}
			}
		}
	}
}

// Hover gives what each rule with a finding there is for. It is plain text, since a pack's words are not to be rendered.
func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (hover *protocol.Hover, _ error) {
	s.withQuery(ctx, params.TextDocument.URI, func(q query) {
		var parts []string
		var place protocol.Range
		for r, f := range q.findingsIn(protocol.Range{Start: params.Position, End: params.Position}) {
			part := strings.TrimSpace(r.Rule + ": " + cmp.Or(q.project.Describe(r.Rule), f.Message) + "\n" + r.URL)
			if !slices.Contains(parts, part) {
				parts, place = append(parts, part), q.between(q.span(relocate(r, f)))
			}
		}
		if parts != nil {
			contents := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: strings.Join(parts, "\n\n")}
			hover = &protocol.Hover{Contents: contents, Range: &place}
		}
	})
	return hover, nil
}

func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	actions := []protocol.CommandOrCodeAction{}
	wants := func(kind protocol.CodeActionKind) bool {
		covers := func(only protocol.CodeActionKind) bool { return strings.HasPrefix(string(kind)+".", string(only)+".") }
		return len(params.Context.Only) == 0 || slices.ContainsFunc(params.Context.Only, covers)
	}
	s.withQuery(ctx, params.TextDocument.URI, func(q query) {
		if wants(protocol.CodeActionKindQuickFix) {
			actions = q.quickFixes(ctx, params.Range)
		}
		// An editor asks at each move of the cursor, so away from any finding this is worked out only on request.
		isRequested := len(params.Context.Only) > 0 || params.Context.TriggerKind != protocol.CodeActionTriggerKindAutomatic
		if wants(fixAll) && (len(actions) > 0 || isRequested) && slices.ContainsFunc(q.results, hasSafeReplacement) {
			if edits := q.fixEdits(ctx, project.FixOptions{}); edits != nil {
				actions = append(actions, q.action("Fix all that Sluice can", fixAll, edits...))
			}
		}
	})
	return actions, nil
}

func (q query) action(title string, kind protocol.CodeActionKind, edits ...protocol.TextEdit) *protocol.CodeAction {
	changes := map[uri.URI][]protocol.TextEdit{q.uri: edits}
	return &protocol.CodeAction{Title: title, Kind: &kind, Edit: &protocol.WorkspaceEdit{Changes: changes}}
}

func (q query) edit(start, end int, text string) protocol.TextEdit {
	return protocol.TextEdit{Range: q.between(start, end), NewText: text}
}

func (q query) quickFixes(ctx context.Context, place protocol.Range) []protocol.CommandOrCodeAction {
	const most = 5 // Each fix and each waiver takes a check.
	fixes, waivers, tried := []protocol.CommandOrCodeAction{}, []protocol.CommandOrCodeAction{}, map[string]bool{}
	for r, f := range q.findingsIn(place) {
		if f.Path != r.Path {
			continue
		}
		diagnostics := []protocol.Diagnostic{diagnosticOf(q.places, r, f)}
		if f.Replacement != nil && len(fixes) < most {
			if action := q.replacement(ctx, r.Rule, f); action != nil {
				action.Diagnostics, action.IsPreferred = diagnostics, new(!f.Unsafe)
				fixes = append(fixes, action)
			}
		}
		if key := fmt.Sprint(f.Line, r.Rule); !tried[key] && len(tried) < most {
			tried[key] = true
			if action := q.waiver(ctx, r.Rule, f.Line); action != nil {
				action.Diagnostics = diagnostics
				waivers = append(waivers, action)
			}
		}
	}
	return append(fixes, waivers...)
}

// replacement returns the action that applies a finding's replacement, or nil if `sluice fix --unsafe` would refuse it.
func (q query) replacement(ctx context.Context, rule string, f api.Finding) *protocol.CodeAction {
	edits := q.fixEdits(ctx, project.FixOptions{Unsafe: true, Only: func(name string, other api.Finding) bool {
		return name == rule && other.Line == f.Line && other.Column == f.Column && other.Actual == f.Actual
	}})
	title := fmt.Sprintf("Replace with %.60q", *f.Replacement)
	if edits == nil {
		return nil
	} else if *f.Replacement == "" {
		title = fmt.Sprintf("Remove %.60q", f.Actual)
	}
	if f.Unsafe {
		title += " (unsafe)"
	}
	return q.action(title, protocol.CodeActionKindQuickFix, edits...)
}

func hasSafeReplacement(r rules.Result) bool {
	return slices.ContainsFunc(r.Findings, func(f api.Finding) bool { return f.Replacement != nil && !f.Unsafe })
}

// fixEdits returns the edits of a fix, one for each line if no line comes or goes, so that the cursor stays.
func (q query) fixEdits(ctx context.Context, options project.FixOptions) (edits []protocol.TextEdit) {
	options.CheckOptions, options.DryRun = q.options, true
	repairs, err := q.project.Fix(ctx, options)
	repair := repairs[q.options.Paths[0]]
	if err != nil || repair.Mended == nil {
		return nil
	}
	text := string(repair.After[len(repair.Before)-len(q.document.text):]) // The overlay may have been given a byte order mark.
	before, after := strings.SplitAfter(q.document.text, "\n"), strings.SplitAfter(text, "\n")
	if len(before) != len(after) {
		before, after = []string{q.document.text}, []string{text}
	}
	at := 0
	for i, old := range before {
		if head, tail := commonEnds(old, after[i]); old != after[i] {
			edits = append(edits, q.edit(at+head, at+len(old)-tail, after[i][head:len(after[i])-tail]))
		}
		at += len(old)
	}
	return edits
}

// commonEnds returns how many bytes two texts have in common at their start and at their end. It cuts neither a
// character nor a line end in two.
func commonEnds(a, b string) (head, tail int) {
	isInside := func(text string, at int) bool {
		return 0 < at && at < len(text) && (!utf8.RuneStart(text[at]) || text[at-1] == '\r')
	}
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for isInside(a, head) {
		head--
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for isInside(a, len(a)-tail) {
		tail--
	}
	return head, tail
}
