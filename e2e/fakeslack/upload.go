package fakeslack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const (
	maxFileBytes    = 1 << 30
	maxSnippetBytes = 1 << 20
)

func (s *Server) startUpload(c Call) (answer, error) {
	size, err := strconv.Atoi(c.Param("length"))
	switch {
	case err != nil || size <= 0 || c.Param("filename") == "":
		return answer{}, misuse("invalid_arguments", "a filename and a length above 0 are required")
	case size > maxFileBytes:
		return answer{}, misuse("file_upload_size_restricted", "%d bytes", size)
	case size > maxSnippetBytes && c.Param("snippet_type") != "":
		return answer{}, misuse("snippet_too_large", "%d bytes", size)
	}
	f := s.addFile(File{Name: c.Param("filename")}, BotUser)
	f.length = size
	return answer{FileID: f.ID, UploadURL: s.web.URL + "/upload/" + f.ID}, nil
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	data, err := uploadedBytes(r)
	c := Call{Method: "upload", params: url.Values{"file": {r.PathValue("id")}}}
	s.serve(w, c, func() response {
		f := s.files[c.Param("file")]
		switch {
		case err != nil:
			return plainResponse(http.StatusBadRequest, err.Error())
		case f == nil || f.complete:
			return plainResponse(http.StatusNotFound, "no such upload")
		case len(data) != f.length:
			s.violate("upload: %d bytes were sent, but %d announced", len(data), f.length)
			return plainResponse(http.StatusBadRequest, "wrong length")
		}
		f.Data = data
		return plainResponse(http.StatusOK, fmt.Sprint("OK - ", len(data)))
	})
}

// uploadedBytes takes a form of one file, or the bare bytes.
func uploadedBytes(r *http.Request) ([]byte, error) {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return io.ReadAll(r.Body)
	}
	form, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	part, err := form.NextPart()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(part)
}

func (s *Server) completeUpload(c Call) (answer, error) {
	var named []struct{ ID, Title string }
	if err := json.Unmarshal([]byte(c.Param("files")), &named); err != nil || len(named) == 0 {
		return answer{}, misuse("invalid_arguments", "files must list at least one id")
	}
	m, err := s.shareMessage(c)
	if err != nil {
		return answer{}, err
	}
	for _, n := range named {
		// An upload completes only once, and only after its bytes.
		if f := s.files[n.ID]; f == nil || f.complete || f.Data == nil {
			return answer{}, refuse("file_not_found")
		}
	}
	var a answer
	for _, n := range named {
		f := s.files[n.ID]
		f.Title = cmp.Or(n.Title, f.Title)
		f.finish()
		m.files, a.Files = append(m.files, f), append(a.Files, s.wireFile(f))
	}
	if m.channel != nil {
		s.post(m)
		s.clearLoading(m)
	}
	return a, nil
}

// shareMessage prepares the message that carries an upload. It has no channel if the files stay private.
func (s *Server) shareMessage(c Call) (*message, error) {
	if c.Param("channel_id") == "" {
		return &message{}, nil
	}
	ch, err := s.writableChannel(c.Param("channel_id"))
	if err != nil {
		return nil, err
	}
	if ch.BotAbsent {
		return nil, refuse("not_in_channel")
	}
	root, threadErr := s.threadRoot(ch, c.Param("thread_ts"))
	blocks, blocksErr := parseBlocks(c.Param("blocks"))
	if c.Param("initial_comment") != "" {
		blocks = nil // Slack ignores them beside a comment
	}
	body, bodyErr := compose(c.Param("initial_comment"), blocks, false)
	return &message{channel: ch, root: root, content: body, mayUnfurl: true}, cmp.Or(threadErr, blocksErr, bodyErr)
}
