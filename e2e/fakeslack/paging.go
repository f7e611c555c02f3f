package fakeslack

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// maxPage is below the limit that a client may ask for: Slack's pages may be short.
const maxPage = 200

const cursorPrefix = "next:"

// pageRequest reads the size of a page, and the key of its first item if it is not the first page.
func pageRequest(c Call) (size int, from string, err error) {
	size, _ = strconv.Atoi(c.Param("limit")) // Slack takes a bad limit as none
	if size <= 0 {
		size = 100
	}
	if cursor := c.Param("cursor"); cursor != "" {
		decoded, err := base64.StdEncoding.DecodeString(cursor)
		key, ok := strings.CutPrefix(string(decoded), cursorPrefix)
		if err != nil || !ok {
			return 0, "", misuse("invalid_cursor", "%q was never given out", cursor)
		}
		from = key
	}
	return min(size, maxPage), from, nil
}

func cursorAt(key string) meta {
	return meta{NextCursor: base64.StdEncoding.EncodeToString([]byte(cursorPrefix + key))}
}

// pageOfIDs sorts ids and returns the page of them that c asks for.
func pageOfIDs(c Call, ids []string) ([]string, meta, error) {
	size, from, err := pageRequest(c)
	if err != nil {
		return nil, meta{}, err
	}
	slices.Sort(ids)
	start, _ := slices.BinarySearch(ids, from)
	if ids = ids[start:]; len(ids) > size {
		return ids[:size], cursorAt(ids[size]), nil
	}
	return ids, meta{}, nil
}
