package storage

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// maxKey leaves room for other columns: PostgreSQL refuses an index entry of more than 2,704 bytes.
const maxKey = 1000

// IndexKey fits a text of any length into an indexed column. A short text stays as it is, and
// so does a key. A long one keeps its beginning, and a digest tells it from all others.
func IndexKey(text string) string {
	if len(text) <= maxKey {
		return text
	}
	return fmt.Sprintf("%s %x", strings.ToValidUTF8(text[:maxKey-1-2*sha256.Size], ""), sha256.Sum256([]byte(text)))
}
