// Package address makes a server's address safe to show.
package address

import "strings"

// Mask hides the credentials in an address, however malformed the rest of it is. It keeps a user's name if a password follows.
func Mask(address string) string {
	start := 0
	if i := strings.Index(address, "://"); i >= 0 && !strings.ContainsAny(address[:i], ":@") {
		start = i + len("://")
	}
	end := strings.LastIndexByte(address, '@')
	if end < start {
		return address
	}
	user, _, hasPassword := strings.Cut(address[start:end], ":")
	if strings.Contains(user, "/") { // The @ is in the path.
		return address
	}
	if hasPassword {
		start += len(user) + 1
	}
	return address[:start] + "xxxxx" + address[end:]
}
