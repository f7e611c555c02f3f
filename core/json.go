package core

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
)

// JSON is a column that holds a document whose type belongs to a package above this one.
type JSON []byte

// Scan implements sql.Scanner.
func (j *JSON) Scan(src any) error {
	var text sql.NullString
	err := text.Scan(src)
	*j = JSON(text.String)
	return err
}

// Value implements driver.Valuer.
func (j JSON) Value() (driver.Value, error) {
	return sql.NullString{String: string(j), Valid: len(j) > 0}.Value()
}

// ScanJSON reads a column that holds dst as JSON.
func ScanJSON(dst, src any) error {
	var text JSON
	if err := text.Scan(src); err != nil {
		return err
	}
	return json.Unmarshal(text, dst)
}
