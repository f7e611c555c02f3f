package fakeslack

import (
	"encoding/json"
	"regexp"
)

// Metadata is what an app attached to its message.
type Metadata struct {
	EventType    string         `json:"event_type"`
	EventPayload map[string]any `json:"event_payload,omitzero"`
}

// maxMetadataBytes is a cautious guess: Slack has a limit but does not publish it.
const maxMetadataBytes = 4000

var metadataType = regexp.MustCompile(`^[\w-]{1,255}$`)

// readMetadata returns the call's metadata, or else current. Like Slack, it drops bad metadata without failing.
func (s *Server) readMetadata(c Call, current Metadata) (Metadata, error) {
	raw := c.Param("metadata")
	if raw == "" {
		return current, nil
	}
	if len(raw) > maxMetadataBytes {
		return current, misuse("metadata_too_large", "%d bytes", len(raw))
	}
	var m Metadata
	if err := json.Unmarshal([]byte(raw), &m); err != nil {
		return current, misuse("invalid_metadata_format", "%v", err)
	}
	if !metadataType.MatchString(m.EventType) || m.EventPayload == nil {
		s.violate("%s: metadata dropped, as it needs a plain event_type and an event_payload: %s", c.Method, raw)
		return current, nil
	}
	return m, nil
}
