package site

import (
	"path"
	"slices"
	"strings"
)

// A redirect is a rule of the site's host. From may have parts such as :name, and may end in *.
type redirect struct {
	from []string
	to   string
}

// readRedirects reads the files of Netlify, Cloudflare and Vercel. It leaves out a catch-all rule, which only serves a
// page that says "not found".
func (s *Site) readRedirects() {
	add := func(from, to string) {
		if strings.HasPrefix(from, "/") && from != "/*" && to != "" && !strings.Contains(to, "404") {
			s.redirects = append(s.redirects, redirect{strings.Split(key(from), "/"), to})
		}
	}
	for _, folder := range slices.Compact(slices.Concat([]string{".", s.root}, s.static)) {
		for line := range strings.Lines(s.files.Text(path.Join(folder, "_redirects"))) {
			if fields := strings.Fields(line); len(fields) >= 2 {
				add(fields[0], fields[1])
			}
		}
		for _, rule := range s.settings(path.Join(folder, "netlify.toml")).tables("redirects") {
			add(rule.text("from"), rule.text("to"))
		}
		for _, rule := range s.settings(path.Join(folder, "vercel.json")).tables("redirects") {
			add(rule.text("source"), rule.text("destination"))
		}
	}
}

// redirect follows the first rule that matches an address, and reports whether there is one.
func (s *Site) redirect(address string, hops int) (Target, bool) {
	const mostHops = 4
	parts := strings.Split(address, "/")
	for _, r := range s.redirects {
		to, matches := r.apply(parts)
		switch {
		case !matches:
		case !strings.HasPrefix(to, "/") || strings.Contains(to, "#") || hops == mostHops:
			return found(""), true
		default:
			to, _, _ = strings.Cut(to, "?")
			target := s.visit(to, hops+1)
			target.Missing = address
			return target, true
		}
	}
	return Target{}, false
}

func (r redirect) apply(parts []string) (to string, matches bool) {
	to = r.to
	for i, part := range r.from {
		switch {
		case strings.HasSuffix(part, "*") && i == len(r.from)-1:
			rest := strings.Join(parts[i:], "/")
			rest, matches = strings.CutPrefix(rest, strings.TrimSuffix(part, "*"))
			return strings.NewReplacer(":splat", rest, part, strings.Join(parts[i:], "/")).Replace(to), matches || part[0] == ':'
		case i >= len(parts):
			return "", false
		case strings.HasPrefix(part, ":"):
			to = strings.ReplaceAll(to, part, parts[i])
		case part != parts[i] && part != "*":
			return "", false
		}
	}
	return to, len(parts) == len(r.from)
}
