package fakeslack

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// A rule checks one JSON value; path is its JSON pointer.
type rule func(path string, raw json.RawMessage) error

// fields holds an object's properties. A name that ends in ! is required, and any that is not listed is refused.
type fields map[string]rule

const unlimited = 1 << 30

func invalid(path, format string, args ...any) error {
	return fmt.Errorf("%s [json-pointer:%s]", fmt.Sprintf(format, args...), path)
}

func length(text string) int { return utf8.RuneCountInString(text) }

func anything(string, json.RawMessage) error { return nil }

func is[T any](path string, raw json.RawMessage) error {
	var v T
	if json.Unmarshal(raw, &v) != nil {
		return invalid(path, "must be of type %T", v)
	}
	return nil
}

func chars(least, most int) rule {
	return func(path string, raw json.RawMessage) error {
		var text string
		if json.Unmarshal(raw, &text) != nil || length(text) < least || length(text) > most {
			return invalid(path, "must be a string of %d to %d characters", least, most)
		}
		return nil
	}
}

func enum(values ...string) rule {
	return func(path string, raw json.RawMessage) error {
		var text string
		if json.Unmarshal(raw, &text) != nil || !slices.Contains(values, text) {
			return invalid(path, "must be one of %q", values)
		}
		return nil
	}
}

func list(least, most int, item rule) rule {
	return func(path string, raw json.RawMessage) error {
		var items []json.RawMessage
		switch err := json.Unmarshal(raw, &items); {
		case err != nil:
			return invalid(path, "must provide an array")
		case len(items) < least:
			return invalid(path, "must provide at least %d items", least)
		case len(items) > most:
			return invalid(path, "no more than %d items allowed", most)
		}
		for i, raw := range items {
			if err := item(fmt.Sprintf("%s/%d", path, i), raw); err != nil {
				return err
			}
		}
		return nil
	}
}

func object(f fields) rule {
	return func(path string, raw json.RawMessage) error {
		var given map[string]json.RawMessage
		if json.Unmarshal(raw, &given) != nil {
			return invalid(path, "must provide an object")
		}
		return f.check(path, given)
	}
}

// variants holds the properties of objects by their "type".
type variants map[string]fields

func oneOf(sets ...variants) rule {
	all := variants{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return func(path string, raw json.RawMessage) error {
		var given map[string]json.RawMessage
		var kind string
		if json.Unmarshal(raw, &given) != nil || json.Unmarshal(given["type"], &kind) != nil || all[kind] == nil {
			return invalid(path, "unsupported type %q", kind)
		}
		delete(given, "type")
		return all[kind].check(path, given)
	}
}

func (f fields) check(path string, given map[string]json.RawMessage) error {
	for name := range f {
		if name, required := strings.CutSuffix(name, "!"); required && given[name] == nil {
			return invalid(path, "missing required field: %s", name)
		}
	}
	for name, raw := range given {
		check := f[name]
		if check == nil {
			check = f[name+"!"]
		}
		if check == nil {
			return invalid(path, "invalid additional property: %s", name)
		}
		if err := check(path+"/"+name, raw); err != nil {
			return err
		}
	}
	return nil
}

func (f fields) with(more fields) fields {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}
