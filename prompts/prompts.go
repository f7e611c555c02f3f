// Package prompts holds what the model is told, as Markdown templates. A file
// of the same name in CHIEF_PROMPTS_DIR replaces the embedded one.
package prompts

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"text/template"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

//go:embed *.md
var embedded embed.FS

// Set is a loaded set of prompts.
type Set struct{ templates *template.Template }

// Load returns the embedded prompts, each replaced by its namesake in dir, if dir is given and has one.
// Those in more are added to them.
func Load(dir string, more ...fs.FS) (*Set, error) {
	templates, err := template.ParseFS(embedded, "*.md")
	for i := 0; err == nil && i < len(more); i++ {
		templates, err = templates.ParseFS(more[i], "*.md")
	}
	if err != nil || dir == "" {
		return &Set{templates}, err
	}
	folder := os.DirFS(dir)
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, fmt.Errorf("CHIEF_PROMPTS_DIR: cannot read the folder %s: %w", dir, err)
	}
	for _, entry := range entries {
		if templates.Lookup(entry.Name()) == nil {
			continue
		}
		if err := replace(templates, folder, entry.Name()); err != nil {
			return nil, fmt.Errorf("CHIEF_PROMPTS_DIR: %s: %w", entry.Name(), err)
		}
	}
	return &Set{templates}, nil
}

func replace(templates *template.Template, folder fs.FS, name string) error {
	data, err := fs.ReadFile(folder, name)
	if err != nil {
		return err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return err
	}
	_, err = templates.New(name).Parse(strings.ReplaceAll(string(text), "\r\n", "\n"))
	return err
}

// Render fills in a prompt. Its name is a file's, or that of a passage defined in one.
func (s *Set) Render(name string, data any) (string, error) {
	var text strings.Builder
	if err := s.templates.ExecuteTemplate(&text, name, data); err != nil {
		return "", fmt.Errorf("a prompt cannot be filled in; check CHIEF_PROMPTS_DIR: %w", err)
	}
	return strings.TrimSpace(text.String()), nil
}

// Tool is what the model is told about a tool.
type Tool struct {
	Description string
	// Arguments holds a description for each argument, by name.
	Arguments map[string]string
}

var argumentLine = regexp.MustCompile("(?m)^[-*] +`(\\w+)`: *(.*?) *$")

// Tool reads a tool's prompt: its description, then a heading "Arguments" over lines of the form "- `name`: text".
func (s *Set) Tool(name string, data any) (Tool, error) {
	text, err := s.Render(name+".md", data)
	description, arguments, _ := strings.Cut(text, "## Arguments")
	tool := Tool{Description: strings.TrimSpace(description), Arguments: map[string]string{}}
	for _, match := range argumentLine.FindAllStringSubmatch(arguments, -1) {
		tool.Arguments[match[1]] = match[2]
	}
	return tool, err
}
