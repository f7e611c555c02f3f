package fakeslack

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// A File is an attachment. In a [Post], Name and Data are enough.
type File struct {
	ID, Name, Title, MIME string
	Data                  []byte
	// Subtype is "slack_audio" for a voice clip.
	Subtype string
}

type file struct {
	File
	owner    string
	length   int  // as announced before an upload
	complete bool // all steps of the upload are done
	sharedIn *message
}

type wireFile struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Title    string `json:"title"`
	MIME     string `json:"mimetype"`
	Type     string `json:"filetype"`
	Subtype  string `json:"subtype,omitempty"`
	User     string `json:"user"`
	Size     int    `json:"size"`
	Mode     string `json:"mode"`
	URL      string `json:"url_private"`
	Download string `json:"url_private_download"`
	// Shares is keyed by "public" or "private", then by channel.
	Shares map[string]map[string][]wireShare `json:"shares,omitempty"`
}

type wireShare struct {
	TS     string `json:"ts"`
	Thread string `json:"thread_ts,omitempty"`
}

func (s *Server) addFile(f File, owner string) *file {
	f.ID, f.Title = cmp.Or(f.ID, s.newID("F")), cmp.Or(f.Title, f.Name)
	s.files[f.ID] = &file{File: f, owner: owner}
	return s.files[f.ID]
}

func (f *file) finish() {
	sniffed, _, _ := strings.Cut(http.DetectContentType(f.Data), ";")
	f.MIME, f.complete = cmp.Or(f.MIME, sniffed), true
}

func (s *Server) wireFile(f *file) wireFile {
	link := s.web.URL + "/files-pri/" + f.ID + "/" + url.PathEscape(cmp.Or(f.Name, "file"))
	return wireFile{
		ID: f.ID, Name: f.Name, Title: f.Title, MIME: f.MIME, Type: strings.TrimPrefix(path.Ext(f.Name), "."),
		Subtype: f.Subtype, User: f.owner, Size: len(f.Data), Mode: "hosted", URL: link, Download: link + "?download=1",
	}
}

// readableFile returns nil unless the file is the bot's own or was shared where the bot is.
func (s *Server) readableFile(id string) *file {
	f := s.files[id]
	if f == nil || !f.complete || f.owner != BotUser && (f.sharedIn.deleted || f.sharedIn.channel.BotAbsent) {
		return nil
	}
	return f
}

func (s *Server) fileInfo(c Call) (answer, error) {
	f := s.readableFile(c.Param("file"))
	if f == nil {
		return answer{}, refuse("file_not_found")
	}
	info := s.wireFile(f)
	if m := f.sharedIn; m != nil && !m.deleted {
		audience := "private"
		if m.channel.kind() == publicChannel {
			audience = "public"
		}
		info.Shares = map[string]map[string][]wireShare{audience: {m.channel.ID: {{m.ts(), m.thread()}}}}
	}
	return answer{File: &info}, nil
}

func (s *Server) deleteFile(c Call) (answer, error) {
	switch f := s.files[c.Param("file")]; {
	case f == nil || !f.complete:
		return answer{}, refuse("file_not_found")
	case f.owner != BotUser:
		return answer{}, misuse("cant_delete_file", "the file is %s's", f.owner)
	}
	delete(s.files, c.Param("file"))
	return answer{}, nil
}

// serveDownload sends those without access to a sign-in page that answers 200, as Slack does.
func (s *Server) serveDownload(w http.ResponseWriter, r *http.Request) {
	c := Call{Method: "download", params: url.Values{"file": {r.PathValue("id")}}}
	s.serve(w, c, func() response {
		if f := s.readableFile(c.Param("file")); f != nil && bearer(r) == BotToken {
			if s.use("files:read") {
				return response{status: http.StatusOK, contentType: f.MIME, body: f.Data}
			}
			s.violate("download: missing_scope: needs files:read")
		}
		redirect := plainResponse(http.StatusFound, "")
		redirect.header.Set("Location", "/?redir="+url.QueryEscape(r.URL.Path))
		return redirect
	})
}

func serveSignIn(w http.ResponseWriter, _ *http.Request) {
	response{status: http.StatusOK, contentType: "text/html", body: []byte("<title>Sign in</title>")}.write(w)
}
