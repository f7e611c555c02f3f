package config

import (
	"cmp"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

func (r *reader) config() Config {
	r.refuseUnsupported()
	return Config{
		Slack:           r.slack(),
		Gemini:          r.gemini(),
		SMTP:            r.smtp(),
		Search:          r.search(),
		DataDir:         r.dataDir(),
		HTTPAddr:        r.httpAddr(),
		PromptsDir:      r.folder("CHIEF_PROMPTS_DIR"),
		FetchAllow:      r.fetchAllow(),
		AllowedUsers:    r.allowedUsers(),
		Zone:            r.zone(),
		DailyTokens:     r.count("CHIEF_DAILY_TOKENS", 2_000_000),
		TaskDailyTokens: r.count("CHIEF_TASK_DAILY_TOKENS", 500_000),
		LogLevel:        r.logLevel(),
	}
}

// refuseUnsupported stops at settings that, if ignored, would send data somewhere other than the person chose.
func (r *reader) refuseUnsupported() {
	if r.text("CHIEF_DATABASE_URL") != "" {
		r.fail("CHIEF_DATABASE_URL", "is not supported: remove it, and chief keeps a SQLite file in CHIEF_DATA_DIR")
	}
	if provider := r.text("CHIEF_PROVIDER"); provider != "" && !strings.EqualFold(provider, "gemini") {
		r.fail("CHIEF_PROVIDER", "is not supported with any value but gemini: set it to gemini, or remove it")
	}
}

func (r *reader) dataDir() string {
	if dir := r.folder("CHIEF_DATA_DIR"); dir != "" {
		return dir
	}
	base, err := os.UserConfigDir()
	if err != nil {
		r.fail("CHIEF_DATA_DIR", "is needed, as this user has no config folder: set it to a folder for chief's data")
	}
	return filepath.Join(base, "chief")
}

func (r *reader) httpAddr() string {
	addr := cmp.Or(r.text("CHIEF_HTTP_ADDR"), "127.0.0.1:8400")
	_, port, splitErr := net.SplitHostPort(addr)
	if _, err := strconv.ParseUint(port, 10, 16); splitErr != nil || err != nil {
		r.fail("CHIEF_HTTP_ADDR", "must be a host and a port, such as 127.0.0.1:8400")
	}
	return addr
}

func (r *reader) fetchAllow() []netip.Prefix {
	var ranges []netip.Prefix
	for _, item := range r.list("CHIEF_FETCH_ALLOW") {
		if addr, err := netip.ParseAddr(item); err == nil {
			item += "/" + strconv.Itoa(addr.BitLen())
		}
		prefix, err := netip.ParsePrefix(item)
		if err != nil {
			r.fail("CHIEF_FETCH_ALLOW", "must list IP addresses or CIDR ranges, such as 10.1.0.0/16,192.168.1.7")
			return nil
		}
		ranges = append(ranges, prefix.Masked())
	}
	return ranges
}

var slackUserID = regexp.MustCompile(`^[UW][A-Z0-9_]+$`)

func (r *reader) allowedUsers() []string {
	ids := r.list("CHIEF_ALLOWED_USERS")
	for _, id := range ids {
		if !slackUserID.MatchString(id) {
			r.fail("CHIEF_ALLOWED_USERS", `must list Slack user ids, such as U012AB3CD: use "Copy member ID" in each profile`)
			return nil
		}
	}
	return ids
}

func (r *reader) logLevel() slog.Level {
	switch r.choice("CHIEF_LOG_LEVEL", "debug", "info", "warn", "error") {
	case "debug":
		return slog.LevelDebug
	case "warn":
		return slog.LevelWarn
	case "error":
		return slog.LevelError
	}
	return slog.LevelInfo
}
