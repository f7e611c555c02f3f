package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxNameBytes        = 64
	maxRemoteNameBytes  = 256
	maxDescriptionBytes = 1_500
	maxTools            = 500
	maxPages            = 50
	maxCatalogBytes     = 2 << 20
	maxWarnings         = 10
)

var notInNames = regexp.MustCompile(`[^\w-]+`)

// catalog holds a server's tools, by name.
type catalog struct {
	tools    []entry
	warnings []string
	bytes    int
}

type entry struct {
	Tool
	remoteName string
	// rules is the schema that arguments are checked against, or nil if only the server can do that.
	rules json.RawMessage
}

func (c *catalog) index(name string) (int, bool) {
	return slices.BinarySearchFunc(c.tools, name, func(e entry, name string) int { return strings.Compare(e.Name, name) })
}

func (c *catalog) find(name string) (entry, bool) {
	if i, ok := c.index(name); ok {
		return c.tools[i], true
	}
	return entry{}, false
}

func (c *catalog) warn(format string, args ...any) {
	if len(c.warnings) < maxWarnings {
		c.warnings = append(c.warnings, fmt.Sprintf(format, args...))
	}
}

func (s *server) list(ctx context.Context, session *sdk.ClientSession) (catalog, error) {
	var c catalog
	cursor := ""
	for range maxPages {
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			return catalog{}, err
		}
		for _, tool := range page.Tools {
			if len(c.tools) == maxTools || c.bytes > maxCatalogBytes {
				c.warn("only its first %d tools are used", len(c.tools))
				return c, nil
			}
			c.add(s.config, tool)
		}
		if cursor = page.NextCursor; cursor == "" {
			break
		}
	}
	if cursor != "" {
		c.warn("only its first %d pages of tools are used", maxPages)
	}
	for _, name := range s.ReadOnly {
		if !slices.ContainsFunc(c.tools, func(e entry) bool { return e.remoteName == name }) {
			c.warn(`"readOnly" lists %q, but the server has no tool of that name`, name)
		}
	}
	return c, nil
}

func (c *catalog) add(server config, tool *sdk.Tool) {
	name := toolName(server.prefix, tool.Name)
	i, taken := c.index(name)
	if taken || tool.Name == "" || len(tool.Name) > maxRemoteNameBytes {
		c.warn("%.80q is left out: its name is empty, repeated or too long", tool.Name)
		return
	}
	schema, ok := digest(tool.InputSchema)
	if !ok {
		c.warn("%.80q is left out: its schema is larger than %d KiB", tool.Name, maxSchemaBytes>>10)
		return
	}
	description := clip(server.secrets.Replace(cmp.Or(tool.Description, tool.Title)), maxDescriptionBytes)
	if schema.rest != nil {
		description += "\nIts arguments also follow this schema: " + string(schema.rest)
	}
	c.bytes += len(description) + len(schema.shown) + len(schema.rules)
	c.tools = slices.Insert(c.tools, i, entry{
		Tool:       Tool{name, server.Name, description, schema.shown, slices.Contains(server.ReadOnly, tool.Name)},
		remoteName: tool.Name,
		rules:      schema.rules,
	})
}

// toolName ends a name that had to be changed with a hash, which keeps it apart from its likes.
func toolName(prefix, remote string) string {
	name := prefix + notInNames.ReplaceAllString(remote, "_")
	if name == prefix+remote && len(name) <= maxNameBytes {
		return name
	}
	sum := sha256.Sum256([]byte(remote))
	return fmt.Sprintf("%.*s_%x", maxNameBytes-9, name, sum[:4])
}
