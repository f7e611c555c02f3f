package config

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// reader turns settings into typed values and collects the problems, so that one start reports them all.
type reader struct {
	lookup   func(name string) string
	problems []error
}

// fail records a problem. It continues a sentence that starts with the setting's name.
func (r *reader) fail(name, problem string) {
	r.problems = append(r.problems, errors.New(name+" "+problem))
}

func (r *reader) text(name string) string { return strings.TrimSpace(r.lookup(name)) }

// key reads a credential that travels in an HTTP header.
func (r *reader) key(name string) Secret {
	value := r.text(name)
	if strings.ContainsFunc(value, func(c rune) bool { return c <= ' ' || c > '~' || c == '"' || c == '\'' }) {
		r.fail(name, "contains a space, a quote or a character that no key has: copy it again, by itself")
	}
	return Secret(value)
}

// choice reads one of the options, in any case, or "" if the setting is unset.
func (r *reader) choice(name string, options ...string) string {
	value := strings.ToLower(r.text(name))
	if value != "" && !slices.Contains(options, value) {
		r.fail(name, "must be one of "+strings.Join(options, ", "))
		return ""
	}
	return value
}

// list reads items between commas, semicolons or spaces.
func (r *reader) list(name string) []string {
	value := r.text(name)
	if value == "" {
		return nil
	}
	items := strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == ';' || unicode.IsSpace(c) })
	if len(items) == 0 {
		r.fail(name, "lists nothing: add an item, or remove the setting")
	}
	return items
}

var wholeNumber = regexp.MustCompile(`^(\d+|\d{1,3}([,_ ]\d{3})+)$`)

func (r *reader) count(name string, fallback int) int {
	value := r.text(name)
	if value == "" {
		return fallback
	}
	n, err := strconv.Atoi(strings.NewReplacer(",", "", "_", "", " ", "").Replace(value))
	if err != nil || n < 1 || !wholeNumber.MatchString(value) {
		r.fail(name, "must be a whole number above zero, such as 2000000 or 2,000,000")
	}
	return n
}

// url reads a service's address, and returns it without a trailing slash.
func (r *reader) url(name string) string {
	value := r.text(name)
	if value == "" {
		return ""
	}
	u, err := url.Parse(value)
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https"):
		r.fail(name, "must be an address that starts with https:// or http://")
	case u.User != nil || strings.ContainsAny(value, "?#"):
		r.fail(name, "must be a plain address: remove the login, or what follows ? or #")
	}
	return strings.TrimRight(value, "/")
}

// path reads a path and makes it absolute. No shell has seen a value in .env, so a leading ~ is expanded here.
func (r *reader) path(name string) string {
	path := r.text(name)
	if path == "" {
		return ""
	}
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			path = home + path[1:]
		}
	}
	abs, err := filepath.Abs(path)
	if err != nil || strings.ContainsAny(path[:1], "~$%") {
		r.fail(name, "cannot be resolved: write the full path, without variables")
	}
	return abs
}
