package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	lineBreak   = regexp.MustCompile(`\r\n?|\n`)
	assignment  = regexp.MustCompile(`^(?:export[\s\pZ]+)?([A-Za-z_][\w.]*)[\s\pZ]*=(.*)$`)
	quotedValue = regexp.MustCompile(`^(?:'([^']*)'|"([^"]*)")(?:[\s\pZ]+#.*)?$`)
	comment     = regexp.MustCompile(`[\s\pZ]#.*`)
	gluedHash   = regexp.MustCompile(`^.#[^\s\pZ]`)
	shellSyntax = regexp.MustCompile(`\$\{\w+.*\}|\\[$\\]`)
)

// readDotenv returns the settings that it could read, and an error for the lines that it could not.
//
// Values are literal. The usual .env libraries expand $NAME, which silently cuts a piece out of a password, and
// quote the file in their errors.
func readDotenv(path string) (map[string]string, error) {
	env := map[string]string{}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return env, nil
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return env, fmt.Errorf("%s must be a text file that chief may read: %w", path, err)
	}
	if strings.ContainsRune(string(data), 0) {
		return env, fmt.Errorf("%s is not plain text: save it as UTF-8", path)
	}

	var problems []error
	for i, line := range lineBreak.Split(string(data), -1) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, err := parseAssignment(line)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s, line %d: %w", path, i+1, err))
			continue
		}
		env[name] = value
	}
	return env, errors.Join(problems...)
}

// parseAssignment reads NAME=value, and refuses a value that could be meant in two ways.
func parseAssignment(line string) (name, value string, err error) {
	match := assignment.FindStringSubmatch(line)
	if match == nil {
		return "", "", errors.New("write NAME=value on one line, or start the line with #")
	}
	name, raw := strings.ToUpper(match[1]), match[2]
	value = strings.TrimSpace(raw)

	switch quoted := quotedValue.FindStringSubmatch(value); {
	case quoted != nil:
		value = quoted[1] + quoted[2]
	case strings.IndexAny(value, `"'“”„‘’`) == 0:
		return "", "", errors.New(`put straight quotes around the whole value, ' if it contains " and " if it contains '`)
	case strings.HasSuffix(name, "_PASSWORD") && gluedHash.MatchString(comment.FindString(raw)):
		return "", "", errors.New("the # may start a comment or belong to the password: put the password in single quotes")
	default:
		value = strings.TrimSpace(comment.ReplaceAllString(raw, ""))
	}

	if strings.ContainsRune(value, '\uFFFD') {
		return "", "", errors.New("a character cannot be read: save the file as UTF-8")
	}
	if shellSyntax.MatchString(value) && !strings.HasPrefix(strings.TrimSpace(raw), "'") {
		return "", "", errors.New(`${NAME} and \ escapes are not expanded: write the value itself, in single quotes`)
	}
	return name, value, nil
}
