package rules

import (
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/internal/site"
)

// followPlain follows a link on a page that belongs to no known site.
// It accepts what GitHub or any generator might serve, as the [Links] direct.
func (r *linkResolver) followPlain(from, address string) site.Target {
	isComputed := strings.Contains(address, "{") || strings.Contains(address, "<%") ||
		strings.HasPrefix(address, "~/") || strings.HasPrefix(address, "@")
	if isComputed && r.route(address) == "" {
		return site.Target{Unknown: true}
	}
	targets := r.targets(from, address)
	found := site.Target{Missing: targets[0]}
	for _, target := range targets {
		if r.tree.kind(target) == beyond {
			found.Unknown = true
		} else {
			found.Files = append(found.Files, r.served(r.tree.spelling(target))...)
		}
		if found.Unknown || found.Files != nil && !facts.IsMarkdown(found.Files[0]) {
			break
		}
	}
	leaves := address[0] != '/' && within(r.Root, from) && !within(r.Root, targets[0]) // It may lead to a neighbour that we cannot see.
	found.Unknown = found.Unknown || found.Files == nil && leaves
	return found
}

// targets lists the workspace paths that an address may stand for, the likeliest first.
func (r *linkResolver) targets(from, address string) []string {
	if routed := r.route(address); routed != "" && address[0] != '/' {
		return []string{routed}
	}
	if address[0] == '/' {
		return r.siteTargets(address)
	}
	targets := []string{path.Join(path.Dir(from), address)}
	// A site may serve a.md as a/, and then a's links start one level down.
	name := strings.TrimSuffix(from, path.Ext(from))
	if !slices.Contains(indexNames, path.Base(name)) && !facts.IsMarkdown(address) {
		if target := path.Join(name, address); !outside(target) {
			targets = append(targets, target)
		}
	}
	if within(r.Root, targets[0]) && (len(r.Assets) > 0 || len(r.Locales) > 0 || len(r.Routes) > 0) {
		for _, target := range targets {
			targets = append(targets, r.siteTargets("/"+strings.TrimPrefix(target, r.Root+"/"))...)
		}
	}
	return targets
}

func (r *linkResolver) siteTargets(address string) []string {
	address = path.Clean(address)
	var targets []string
	if routed := r.route(address); routed != "" {
		targets = append(targets, routed)
	}
	targets = append(targets, path.Join(r.Root, address))
	for _, folder := range r.Assets {
		targets = append(targets, path.Join(cleanGlob(folder), address))
	}
	if locale, rest, _ := strings.Cut(address[1:], "/"); slices.Contains(r.Locales, locale) {
		targets = append(targets, path.Join(r.Root, rest))
	}
	return targets
}

// route maps an address by its longest prefix, or returns "".
func (r *linkResolver) route(address string) string {
	for _, prefix := range r.prefixes {
		rest, ok := strings.CutPrefix(address, strings.TrimSuffix(prefix, "/"))
		if ok && (rest == "" || rest[0] == '/') && !strings.Contains(rest, "{") {
			return path.Join(cleanGlob(r.Routes[prefix]), rest)
		}
	}
	return ""
}

var indexNames = []string{"index", "README", "_index", "readme", "Readme"}

// served lists what a site could serve for a path.
func (r *linkResolver) served(target string) (files []string) {
	kind := r.tree.kind(target)
	if kind == regular {
		return []string{target}
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(target, ".html"), ".htm")
	stems := []string{stem}
	folder := stem
	if path.Base(stem) == "index" {
		folder = path.Dir(stem)
	}
	if r.tree.kind(folder) == directory {
		for _, index := range indexNames {
			stems = append(stems, path.Join(folder, index))
		}
	}
	for _, stem := range stems {
		for _, extension := range []string{".md", ".mdx", ".markdown", ".html", ".astro", ".mdoc"} {
			if r.tree.kind(stem+extension) == regular {
				files = append(files, stem+extension)
			}
		}
	}
	if len(files) == 0 && kind == directory {
		return []string{target}
	}
	return files
}
