// The FOLD collation ignores case, and spaces that are outside or doubled. It is in C because a
// sort of a million rows compares twenty million times, which is too often to call into Go.

#include <stdint.h>
#include <string.h>

// SQLite itself is linked in by go-sqlite3, whose header is out of reach from here.
typedef struct sqlite3 sqlite3;
int sqlite3_auto_extension(void (*)(void));
int sqlite3_create_collation(sqlite3 *, const char *, int, void *, int (*)(void *, int, const void *, int, const void *));
int sqlite3_db_config(sqlite3 *, int, ...);
enum { SQLITE_UTF8 = 1, SQLITE_DBCONFIG_DQS_DML = 1013 };

// Go fills this with the lower case of each character, and ' ' for each kind of space.
uint16_t chief_folded[0x10000];

typedef struct {
	const uint8_t *at, *end;
} text;

// take returns the next folded character. Bytes that are not in the table stand for themselves.
static int take(text *t) {
	int c = *t->at++;
	int more = c >= 0xf0 ? 0 : c >= 0xe0 ? 2 : c >= 0xc0 ? 1 : 0;
	if (c >= 0x80 && (more == 0 || t->end - t->at < more)) return 0x10000 + c;
	if (more > 0) c &= 0x3f >> more;
	while (more-- > 0) c = c << 6 | (*t->at++ & 0x3f);
	return chief_folded[c];
}

static void skip_spaces(text *t) {
	for (text ahead = *t; ahead.at < ahead.end && take(&ahead) == ' ';) *t = ahead;
}

// next returns one space for a run of them, and -1 at the end.
static int next(text *t) {
	if (t->at == t->end) return -1;
	int c = take(t);
	if (c != ' ') return c;
	skip_spaces(t);
	return t->at == t->end ? -1 : ' ';
}

static int compare(void *unused, int a_len, const void *a_text, int b_len, const void *b_text) {
	if (a_len == b_len && memcmp(a_text, b_text, a_len) == 0) return 0;
	text a = {a_text, (const uint8_t *)a_text + a_len}, b = {b_text, (const uint8_t *)b_text + b_len};
	skip_spaces(&a);
	skip_spaces(&b);
	for (;;) {
		int x = next(&a), y = next(&b);
		if (x != y || x < 0) return x - y;
	}
}

static int prepare(sqlite3 *db, char **error, const void *api) {
	// Otherwise a misspelt "name" is taken for text, and gives a wrong result instead of an error.
	int status = sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, (int *)0);
	return status != 0 ? status : sqlite3_create_collation(db, "FOLD", SQLITE_UTF8, 0, compare);
}

int chief_prepare_connections(void) { return sqlite3_auto_extension((void (*)(void))prepare); }
