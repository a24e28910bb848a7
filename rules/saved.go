package rules

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vmihailenco/msgpack/v5"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// A Store keeps bytes between checks, by path.
// It must be safe for concurrent use, and hold nothing from another build of this program or another encoding.
type Store interface {
	Get(key string) []byte
	Put(key string, value []byte)
}

// A record is what has been worked out from one version of a file.
// The version is a digest, since a file's time and size can stay the same through an edit.
type record struct {
	// Version stands for the file's bytes, and how they were read.
	Version string
	Anchors []string
	Waivers []api.Waiver
	// Links and Images have the local addresses, if HasAddresses. Where those lead depends on other files, so it is found again in each check.
	HasAddresses  bool
	Links, Images []string
	// Results has an encoded [rawResult] by its key, or nothing for a plain pass.
	Results map[string][]byte
}

func encode(value any) []byte {
	var data bytes.Buffer
	encoder := msgpack.GetEncoder()
	defer msgpack.PutEncoder(encoder)
	encoder.Reset(&data)
	encoder.UseArrayEncodedStructs(true)
	_ = encoder.Encode(value) // It holds only plain values.
	return data.Bytes()
}

// keyOf returns a digest of some plain values that is short enough to store for each rule and file.
func keyOf(values ...any) string {
	sum := sha256.Sum256(encode(values))
	return string(sum[:16])
}

func (t *Tree) versionOf(name, digest string) string {
	flavor := t.flavorOf(name)
	return keyOf(digest, flavor.SlugName, flavor.Separator, flavor.TagsEndHTML, flavor.NoTemplates)
}

// recall returns the record of a file as it is now, or nil. It is called with p.mu held.
func (t *Tree) recall(p *page, name string) *record {
	if t.options.Store == nil {
		return nil
	}
	var r record
	if data := t.options.Store.Get(name); data == nil || t.isPrivate(name) || msgpack.Unmarshal(data, &r) != nil {
		return nil
	} else if p.version == "" {
		p.version = t.versionOf(name, t.FileDigest(name))
	}
	if r.Version != p.version {
		return nil
	} else if !p.parsed {
		p.parsed, p.anchors = true, r.Anchors
	}
	return &r
}

func (t *Tree) recordOf(name string) *record {
	p := t.page(name)
	p.mu.Lock()
	defer p.mu.Unlock()
	return t.recall(p, name)
}

// addresses lists the local links and images of a document.
func addresses(doc *api.Document) (links, images []string) {
	for _, link := range doc.Links {
		if !link.External {
			links = append(links, link.URL)
		}
	}
	for _, image := range doc.Images {
		if !image.External {
			images = append(images, image.URL)
		}
	}
	return links, images
}

// destinations returns a key for all that has been found of where a document's links and images lead.
func destinations(doc *api.Document) string {
	var found []byte
	flags := func(broken, unknown bool) { found = strconv.AppendBool(strconv.AppendBool(found, broken), unknown) }
	for _, link := range doc.Links {
		if !link.External {
			flags(link.Broken, link.Unknown)
			for _, text := range []string{link.Page, link.Problem, link.Hint, link.Meant} {
				found = append(append(found, text...), 0)
			}
		}
	}
	for _, image := range doc.Images {
		if !image.External {
			flags(image.Broken, image.Unknown)
		}
	}
	return keyOf(found)
}

// follow is like [destinations], for the addresses of a record.
func (t *Tree) follow(name string, r *record) string {
	doc := &api.Document{Path: name, Links: make([]api.Link, len(r.Links)), Images: make([]api.Image, len(r.Images))}
	for i, url := range r.Links {
		doc.Links[i].URL = url
	}
	for i, url := range r.Images {
		doc.Images[i].URL = url
	}
	t.links.resolveAll(doc)
	return destinations(doc)
}

func (r *Rule) readsLinks() bool {
	return slices.Contains(r.facts, "links") || slices.Contains(r.facts, "images")
}

// ruleKey stands for a rule, its context and the check's options. It is empty if the rule's results are not to be stored:
// they depend on a program, a model, the time of day, the whole project, or where a context's links lead.
// The function digest gives a context file's digest.
func (c *check) ruleKey(r *Rule, digest func(name string) string) string {
	sources := r.Expr + r.When + r.Message + r.Suggestion
	if c.tree.options.Store == nil || len(r.Command) > 0 || r.Ask != "" || r.Scope == ProjectScope ||
		strings.Contains(sources, "now") && usesClock().MatchString(sources) || c.Shared != nil || c.Redact != nil {
		return ""
	}
	parts := []any{r.Digest(), r.Timeout, c.Untrusted, c.Unabridged, c.Hide != nil}
	if r.Expr == "" || strings.Contains(sources, "today") {
		parts = append(parts, c.today)
	}
	if r.Expr == "" {
		names, err := c.contextFiles(r)
		if err != nil || r.readsLinks() && slices.ContainsFunc(names, facts.IsMarkdown) || slices.ContainsFunc(names, c.tree.isPrivate) {
			return ""
		}
		for _, name := range names {
			parts = append(parts, name, c.tree.versionOf(name, digest(name)))
		}
	}
	return keyOf(parts...)
}

var usesClock = wording.Pattern(`\bnow\s*\(`)

// bindKeys gives a rule the key by which its results are looked up, and that under which they are stored.
// The latter is made from the context as it was parsed, so the two differ if a file changes in between.
func (c *check) bindKeys(r *boundRule) {
	r.lookupKey = sync.OnceValue(func() string { return c.ruleKey(r.Rule, c.tree.FileDigest) })
	r.storeKey = sync.OnceValue(func() string {
		return c.ruleKey(r.Rule, func(name string) string {
			if doc, err := c.tree.document(name); err == nil {
				return doc.SHA256
			}
			return ""
		})
	})
}

// recalled returns the result that a record has for each of a job's rules, and nil for the others.
func (c *check) recalled(j *job, saved *record) []*rawResult {
	found := make([]*rawResult, len(j.rules))
	if saved == nil {
		return found
	}
	led := sync.OnceValue(func() string { return c.tree.follow(j.path, saved) })
	for i, r := range j.rules {
		key := r.lookupKey()
		if unmet, _ := c.unmetNeed(r.Rule, j.path); key == "" || unmet != "" || r.readsLinks() && !saved.HasAddresses {
			continue
		} else if r.readsLinks() {
			key += led()
		}
		data, ok := saved.Results[key]
		if own := (&rawResult{Result: r.newResult(j.path)}); ok && (len(data) == 0 || msgpack.Unmarshal(data, own) == nil) {
			found[i] = own
		}
	}
	return found
}

// store adds to a file's record the results that have just been made of it. The list has nil for the job's other rules.
func (c *check) store(j *job, saved *record, doc *api.Document, made []*rawResult) {
	const mostResults = 500
	if c.tree.options.Store == nil || doc.Syntax != nil || c.tree.isPrivate(j.path) {
		return
	}
	next := record{
		Version: c.tree.versionOf(j.path, doc.SHA256), Anchors: sortedAnchors(doc),
		Waivers: doc.Waivers, Results: make(map[string][]byte, len(made)),
	}
	if saved != nil && saved.Version == next.Version && len(saved.Results) < mostResults {
		next, next.Results = *saved, maps.Clone(saved.Results)
	}
	led, isNew := sync.OnceValue(func() string { return destinations(doc) }), saved == nil
	for i, r := range j.rules {
		own := made[i]
		if own == nil || !own.isReusable || own.Status == Incomplete || len(own.Shared) > 0 || r.storeKey() == "" {
			continue
		}
		key := r.storeKey()
		if r.readsLinks() {
			key, next.HasAddresses = key+led(), true
			next.Links, next.Images = addresses(doc)
		}
		if next.Results[key], isNew = nil, true; own.Status != Pass || len(own.Evidence)+len(own.IdleWaivers)+own.Waived+own.Unknown > 0 {
			next.Results[key] = encode(own)
		}
	}
	if isNew {
		c.tree.options.Store.Put(j.path, encode(&next))
	}
}
