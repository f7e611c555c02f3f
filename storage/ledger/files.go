package ledger

import (
	"time"

	"chief/core"
	"chief/storage"
)

// FileKind is where a file came from, which decides what the model may learn of it.
type FileKind string

// The kinds of file.
const (
	Document FileKind = "document" // chief wrote it
	Upload   FileKind = "upload"   // a person sent it for the model to read
	// Of the next three, the model learns only the shape.
	Table       FileKind = "table"  // a person sent it
	TableResult FileKind = "result" // a transform made it
	Chart       FileKind = "chart"  // a transform drew it
)

// FileRef pins one revision of a file, so that what was approved is what is sent.
type FileRef struct {
	ID       string `db:"id"       json:"id"`
	Revision int    `db:"revision" json:"revision"`
	Name     string `db:"name"     json:"name"`
}

// FileInfo is a file without its content.
type FileInfo struct {
	FileRef
	Kind  FileKind `db:"kind"`
	Owner string   `db:"owner"`
	// Room is the channel that the file was made in; empty if it is private.
	Room         string `db:"room"`
	RunID        int64  `db:"run_id"`
	Conversation string `db:"conversation"`
	Title        string `db:"title"`
	MIME         string `db:"mime"`
	// Format is what a document was rendered as.
	Format string `db:"format"`
	Size   int    `db:"size"`
	// Shape describes a table or a result. Shared is set once its owner has let the model read a result.
	Shape     core.JSON `db:"shape"`
	Shared    bool      `db:"shared"`
	CreatedAt time.Time `db:"created_at"`
}

// File is one revision of a file. Its content never changes.
type File struct {
	FileInfo
	// Markdown is a document's source, an upload's text, or the first rows of a result.
	Markdown string `db:"markdown"`
	Data     []byte `db:"data"`
}

const (
	fileColumns    = `id, revision, name, kind, owner, room, run_id, conversation, title, mime, format, size, shape, shared, created_at`
	selectFileInfo = `SELECT ` + fileColumns + ` FROM files WHERE `
	// IsLatest is the condition for a row of files to be its file's last revision.
	IsLatest = `revision = (SELECT max(revision) FROM files AS later WHERE later.id = files.id)`
)

// NewFile starts a file that belongs to the actor, where they are.
func NewFile(a core.Actor, kind FileKind, name, mime string, data []byte) File {
	return File{Data: data, FileInfo: FileInfo{
		FileRef: FileRef{Name: name}, Kind: kind, Title: name, MIME: mime,
		Owner: a.Person.ID, Room: a.Room, RunID: a.RunID, Conversation: a.Conversation(),
	}}
}

// AddFile stores the next revision of f.ID, or a new file if that is empty, and completes f.
func AddFile(tx *storage.Tx, f *File) (err error) {
	if f.ID == "" {
		if f.ID, err = tx.NewID("files", 'f'); err != nil {
			return err
		}
	}
	f.Size, f.CreatedAt = len(f.Data), tx.Now
	tx.Touch(f.Owner)
	f.Revision, err = storage.One[int](tx.Reader, `INSERT INTO files
		(id, revision, kind, owner, room, run_id, conversation, title, name, mime, format, size, shape, created_at, markdown, data)
		VALUES ($1, (SELECT coalesce(max(revision), 0) + 1 FROM files WHERE id = $1), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
		RETURNING revision`,
		f.ID, f.Kind, f.Owner, f.Room, f.RunID, f.Conversation, f.Title, f.Name, f.MIME, f.Format, f.Size, f.Shape, f.CreatedAt, f.Markdown, f.Data)
	return err
}

// FindFile returns the latest revision of a file that the audience may see, or a Refusal.
func FindFile(r storage.Reader, a core.Audience, id string) (FileInfo, error) {
	visible, who := storage.Visible(a)
	info, err := storage.One[FileInfo](r, selectFileInfo+visible+` AND id = $2 ORDER BY revision DESC LIMIT 1`, who, storage.SearchKey(id))
	return info, storage.OrMissing(err, "File", id)
}

// GetFile returns the revision that a reference pins.
func GetFile(r storage.Reader, ref FileRef) (File, error) {
	return storage.One[File](r.Apart(), `SELECT `+fileColumns+`, markdown, data FROM files WHERE id = $1 AND revision = $2`, ref.ID, ref.Revision)
}

// GetFileInfo is GetFile for those who need none of the content.
func GetFileInfo(r storage.Reader, ref FileRef) (FileInfo, error) {
	return storage.One[FileInfo](r, selectFileInfo+`id = $1 AND revision = $2`, ref.ID, ref.Revision)
}

// GetText is GetFile without the Data, which may be large. A chart, which is small, keeps it.
func GetText(r storage.Reader, ref FileRef) (File, error) {
	return storage.One[File](r.Apart(), `SELECT `+fileColumns+`, markdown, CASE WHEN kind = 'chart' THEN data END AS data
		FROM files WHERE id = $1 AND revision = $2`, ref.ID, ref.Revision)
}

// Files lists the files that the audience may see, newest first.
func Files(r storage.Reader, a core.Audience, offset, limit int) ([]FileInfo, error) {
	visible, who := storage.Visible(a)
	return storage.Many[FileInfo](r, selectFileInfo+visible+` AND `+IsLatest+` ORDER BY seq DESC LIMIT $2 OFFSET $3`, who, limit, offset)
}

// FilesMadeBy lists what a run wrote, drew or computed, each at the last revision that it made.
func FilesMadeBy(r storage.Reader, runID int64) ([]FileRef, error) {
	return storage.Many[FileRef](r, `SELECT id, revision, name FROM files WHERE run_id = $1 AND kind IN ('document', 'result', 'chart')
		AND revision = (SELECT max(revision) FROM files AS later WHERE later.id = files.id AND later.run_id = $1) ORDER BY seq`, runID)
}

// LatestTables lists the tables and results of a conversation that the audience may see, newest first.
func LatestTables(r storage.Reader, a core.Audience, conversation string, limit int) ([]FileInfo, error) {
	visible, who := storage.Visible(a)
	return storage.Many[FileInfo](r, selectFileInfo+visible+` AND conversation = $2 AND kind IN ('table', 'result') ORDER BY seq DESC LIMIT $3`, who, conversation, limit)
}

// ShareResult lets the model read a result.
func ShareResult(tx *storage.Tx, id string) error {
	return tx.Exec(`UPDATE files SET shared = TRUE WHERE id = $1 AND kind = 'result'`, id)
}
