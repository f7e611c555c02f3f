package storage

import "time"

// FileRef pins one revision of a file, so that what was approved is what is sent.
type FileRef struct {
	ID       string `db:"id"       json:"id"`
	Revision int    `db:"revision" json:"revision"`
	Name     string `db:"name"     json:"name"`
}

// FileInfo is a file without its content.
type FileInfo struct {
	FileRef
	Owner string `db:"owner"`
	// Room is the channel that the file was made in; empty if it is private.
	Room  string `db:"room"`
	RunID int64  `db:"run_id"`
	Title string `db:"title"`
	MIME  string `db:"mime"`
	// Format is what a document was rendered as.
	Format    string    `db:"format"`
	Size      int       `db:"size"`
	CreatedAt time.Time `db:"created_at"`
}

// File is one revision of a document. Revisions never change.
type File struct {
	FileInfo
	// Markdown is the source that Data was rendered from.
	Markdown string `db:"markdown"`
	Data     []byte `db:"data"`
}

const (
	selectFileInfo = `SELECT id, revision, name, owner, room, run_id, title, mime, format, size, created_at FROM files WHERE `
	isLatest       = `revision = (SELECT max(revision) FROM files AS later WHERE later.id = files.id)`
)

// AddFile stores the next revision of f.ID, or a new file if that is empty, and completes f.
func (tx *Tx) AddFile(f *File) (err error) {
	if f.ID == "" {
		if f.ID, err = tx.newID("files", 'f'); err != nil {
			return err
		}
	}
	f.Size, f.CreatedAt = len(f.Data), tx.Now
	f.Revision, err = one[int](tx.Reader, `INSERT INTO files (id, revision, owner, room, run_id, title, name, mime, format, size, created_at, markdown, data)
		VALUES ($1, (SELECT coalesce(max(revision), 0) + 1 FROM files WHERE id = $1), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING revision`,
		f.ID, f.Owner, f.Room, f.RunID, f.Title, f.Name, f.MIME, f.Format, f.Size, f.CreatedAt, f.Markdown, f.Data)
	return err
}

// FindFile returns the latest revision of a file that the audience may see, or a Refusal.
func (r Reader) FindFile(a Audience, id string) (FileInfo, error) {
	visible, who := a.filter()
	info, err := one[FileInfo](r, selectFileInfo+visible+` AND id = $2 ORDER BY revision DESC LIMIT 1`, who, searchKey(id))
	return info, orMissing(err, "Document", id)
}

// File returns the revision that a reference pins.
func (r Reader) File(ref FileRef) (File, error) {
	return one[File](r, `SELECT * FROM files WHERE id = $1 AND revision = $2`, ref.ID, ref.Revision)
}

// RecentFiles lists the newest files that the audience may see.
func (r Reader) RecentFiles(a Audience, limit int) ([]FileInfo, error) {
	visible, who := a.filter()
	return many[FileInfo](r, selectFileInfo+visible+` AND `+isLatest+` ORDER BY created_at DESC LIMIT $2`, who, limit)
}

// DocumentsBy lists the documents that a run wrote, each at the last revision that it made.
func (r Reader) DocumentsBy(runID int64) ([]FileRef, error) {
	return many[FileRef](r, `SELECT id, revision, name FROM files WHERE run_id = $1 AND format <> ''
		AND revision = (SELECT max(revision) FROM files AS later WHERE later.id = files.id AND later.run_id = $1)
		ORDER BY created_at, name`, runID)
}
