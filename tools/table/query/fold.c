// The FOLD collation ignores case, and spaces that are outside or doubled. It is in C because a
// sort of a million rows compares twenty million times, which is too often to call into Go.

#include <string.h>

#include "chief.h"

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

static int is_plain(uint8_t c) { return c > ' ' && c < 0x80; }

int chief_fold(void *unused, int a_len, const void *a_text, int b_len, const void *b_text) {
	text a = {a_text, (const uint8_t *)a_text + a_len}, b = {b_text, (const uint8_t *)b_text + b_len};
	// Most texts are the same, or first differ in a letter or digit of ASCII.
	int same = 0, shorter = a_len < b_len ? a_len : b_len;
	while (same + 8 <= shorter && memcmp(a.at + same, b.at + same, 8) == 0) same += 8;
	while (same < shorter && a.at[same] == b.at[same]) same++;
	if (same == shorter && (a_len == b_len || is_plain((a_len > b_len ? a.at : b.at)[same]))) return a_len - b_len;
	if (same < shorter && is_plain(a.at[same]) && is_plain(b.at[same])) {
		int order = chief_folded[a.at[same]] - chief_folded[b.at[same]];
		if (order != 0) return order;
	}
	skip_spaces(&a);
	skip_spaces(&b);
	for (;;) {
		int x = next(&a), y = next(&b);
		if (x != y || x < 0) return x - y;
	}
}
