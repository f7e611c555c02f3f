package extract

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// Download returns the title and text of what a server sent. Links in HTML are resolved against address.
func Download(ctx context.Context, address *url.URL, contentType string, body []byte) (Content, error) {
	mediaType := mediaTypeOf(contentType)
	if isUntyped(mediaType) {
		mediaType = mediaTypeOf(http.DetectContentType(body))
	}
	read, err := readerForType(mediaType)
	if err != nil {
		return Content{}, err
	}
	return read.checked(ctx, source{body, contentType, address})
}

// DownloadLimit returns how many bytes of a Content-Type are worth fetching, or why none are.
func DownloadLimit(contentType string) (int64, error) {
	mediaType := mediaTypeOf(contentType)
	if isUntyped(mediaType) || isPDF(mediaType) {
		return MaxBytes, nil
	}
	_, err := readerForType(mediaType)
	return MaxTextBytes, err
}

func mediaTypeOf(contentType string) string {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	return strings.TrimSpace(mediaType)
}

// isUntyped is true of what file stores call any download, PDFs included.
func isUntyped(mediaType string) bool {
	return mediaType == "" || strings.HasSuffix(mediaType, "/octet-stream")
}

func isPDF(mediaType string) bool {
	return mediaType == "application/pdf" || mediaType == "application/x-pdf"
}

func readerForType(mediaType string) (reader, error) {
	family, subtype, _ := strings.Cut(mediaType, "/")
	switch {
	case mediaType == "text/html" || mediaType == "application/xhtml+xml":
		return readHTML, nil
	case isPDF(mediaType):
		return readPDF, nil
	case family == "text",
		family == "application" && (subtype == "xml" || strings.HasSuffix(subtype, "+xml") || strings.HasSuffix(subtype, "json")):
		return readPlain, nil
	}
	return nil, fmt.Errorf("the address holds a file of type %.80q, and only HTML, PDF, text, Markdown, JSON and XML can be read", mediaType)
}
