package rules

import (
	"bytes"
	"crypto/sha256"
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
	// Addresses is nil until a rule has read the links.
	Addresses *addresses
	// Results has an encoded [rawResult] by its key, or nothing for a plain pass.
	Results map[string][]byte
}

// addresses has the local links and images of a document. Where they lead depends on other files, so it is found again in each check.
type addresses struct{ Links, Images []string }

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

// recall returns the record of a file as it is now, or an empty one. It is called with p.mu held.
func (t *Tree) recall(p *page, name string) (r record) {
	if t.options.Store == nil {
		return record{}
	}
	if data := t.options.Store.Get(name); data == nil || t.isPrivate(name) || msgpack.Unmarshal(data, &r) != nil {
		return record{}
	} else if p.version == "" {
		p.version = t.versionOf(name, t.FileDigest(name))
	}
	if r.Version != p.version {
		return record{}
	} else if !p.parsed {
		p.parsed, p.anchors = true, r.Anchors
	}
	return r
}

func (t *Tree) recordOf(name string) record {
	p := t.page(name)
	p.mu.Lock()
	defer p.mu.Unlock()
	return t.recall(p, name)
}

// addressesOf returns the addresses of a document, and a key for all that has been found of where they lead.
func addressesOf(doc *api.Document) (*addresses, string) {
	var local addresses
	var found []byte
	flags := func(broken, unknown bool) { found = strconv.AppendBool(strconv.AppendBool(found, broken), unknown) }
	for _, link := range doc.Links {
		if !link.External {
			local.Links = append(local.Links, link.URL)
			flags(link.Broken, link.Unknown)
			for _, text := range []string{link.Page, link.Problem, link.Hint, link.Meant} {
				found = append(append(found, text...), 0)
			}
		}
	}
	for _, image := range doc.Images {
		if !image.External {
			local.Images = append(local.Images, image.URL)
			flags(image.Broken, image.Unknown)
		}
	}
	return &local, keyOf(found)
}

// follow returns the key of [addressesOf] for a file that has these addresses.
func (t *Tree) follow(name string, a *addresses) string {
	doc := &api.Document{Path: name, Links: make([]api.Link, len(a.Links)), Images: make([]api.Image, len(a.Images))}
	for i, url := range a.Links {
		doc.Links[i].URL = url
	}
	for i, url := range a.Images {
		doc.Images[i].URL = url
	}
	t.links.resolveAll(doc)
	_, key := addressesOf(doc)
	return key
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

// parsedDigest returns the digest of a file as the tree has parsed it, or "".
func (t *Tree) parsedDigest(name string) string {
	if doc, err := t.document(name); err == nil {
		return doc.SHA256
	}
	return ""
}

// recalled returns the result that a record has for each of a job's rules, or nil. It also returns the rules that have none.
func (c *check) recalled(j job, saved record) (found []*rawResult, open []*boundRule) {
	found = make([]*rawResult, len(j.rules))
	if saved.Results == nil {
		return found, j.rules
	}
	led := sync.OnceValue(func() string { return c.tree.follow(j.path, saved.Addresses) })
	for i, r := range j.rules {
		key := r.lookupKey()
		if key != "" && r.readsLinks() && saved.Addresses != nil {
			key += led()
		}
		data, ok := saved.Results[key]
		unmet, _ := c.unmetNeed(r.Rule, j.path)
		if own := (&rawResult{Result: r.newResult(j.path)}); ok && unmet == "" && (len(data) == 0 || msgpack.Unmarshal(data, own) == nil) {
			found[i] = own
		} else {
			open = append(open, r)
		}
	}
	return found, open
}

// store adds to a file's record the results that have just been made of it.
func (c *check) store(j job, saved record, doc *api.Document, rawResults []*rawResult) {
	const mostResults = 500
	if c.tree.options.Store == nil || doc.Syntax != nil || c.tree.isPrivate(j.path) {
		return
	}
	isNew := saved.Version == ""
	if version := c.tree.versionOf(j.path, doc.SHA256); saved.Version != version || len(saved.Results) >= mostResults {
		saved = record{Version: version, Anchors: sortedAnchors(doc.Anchors), Waivers: doc.Waivers, Results: map[string][]byte{}}
	}
	led := sync.OnceValues(func() (*addresses, string) { return addressesOf(doc) })
	for i, r := range j.rules {
		own := rawResults[i]
		if !own.isReusable || own.Status == Incomplete || len(own.Shared) > 0 || r.storeKey() == "" {
			continue
		}
		var destinations string
		if r.readsLinks() {
			saved.Addresses, destinations = led()
		}
		key := r.storeKey() + destinations
		saved.Results[key], isNew = nil, true
		if own.Status != Pass || len(own.Evidence)+len(own.IdleWaivers)+own.Waived+own.Unknown > 0 {
			saved.Results[key] = encode(own)
		}
	}
	if isNew {
		c.tree.options.Store.Put(j.path, encode(&saved))
	}
}
