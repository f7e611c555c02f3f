package bot

import (
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"chief/storage/ledger"
)

// lateAfter is how long a message may take to reach chief before its answer says so.
const lateAfter = time.Minute

// lateness is the sentence that begins the answer to a message which was held up. For any other it is empty.
func lateness(run *ledger.Run) string {
	if run.Origin != "" || run.CreatedAt.Sub(run.Written()) <= lateAfter {
		return ""
	}
	delay := strings.TrimSpace(humanize.RelTime(run.Written(), run.CreatedAt, "", ""))
	return "Sorry that this is late: I was offline, and your message took " + delay + " to reach me."
}
