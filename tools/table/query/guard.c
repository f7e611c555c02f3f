// guard(value, id, wanted) gives the value if it is of a wanted class, and otherwise NULL. It keeps a
// tally either way. If no class is wanted, the value is only being ranked, and always passes.

#include <string.h>

#include "chief.h"

tally chief_tallies[MAX_GUARDS];

static int is_digit(char c) { return c >= '0' && c <= '9'; }

// after returns what follows a form such as "00:00", in which 0 is any digit, or NULL if text does not begin so.
static const char *after(const char *text, const char *form) {
	for (; *form; text++, form++)
		if (*form == '0' ? !is_digit(*text) : *form != *text) return 0;
	return text;
}

static int in_range(const char *two_digits, int low, int high) {
	int n = (two_digits[0] - '0') * 10 + two_digits[1] - '0';
	return n >= low && n <= high;
}

static int is_clock(const char *text) {
	const char *rest = after(text, "00:00");
	return rest && in_range(text, 0, 23) && in_range(text + 3, 0, 59) && !rest[strspn(rest, "0123456789:.+-Z")];
}

// calendar_class knows the forms that date functions read, and the years and months that dates are compared with.
static int calendar_class(const char *text) {
	const char *rest = after(text, "0000");
	if (!rest) return is_clock(text) ? CLOCK : 0;
	if (!*rest) return PERIOD;
	if (!(rest = after(rest, "-00")) || !in_range(rest - 2, 1, 12)) return 0;
	if (!*rest) return PERIOD;
	if (!(rest = after(rest, "-00")) || !in_range(rest - 2, 1, 31)) return 0;
	return !*rest || ((*rest == ' ' || *rest == 'T') && is_clock(rest + 1)) ? DATE : 0;
}

// text_class tells text that a person would rank by its figure, such as "AED 850" or "5 Mar", from
// words and ids. Bare digits rank rightly as text while all have the same length.
static int text_class(const char *text, tally *t) {
	int at = 0;
	while (at < 6 && text[at] && !is_digit(text[at])) at++;
	if (at == 6 || !text[at]) return WORD;
	if (at > 0) return text[0] >= 'A' && text[0] <= 'z' && text[at - 1] != ' ' && text[at - 1] != '$' ? WORD : FIGURE;
	int before = t->digits;
	while (is_digit(text[at])) at++;
	if (text[at]) return FIGURE;
	t->digits = at;
	return before == 0 || before == at ? WORD : FIGURE;
}

void chief_guard(sqlite3_context *context, int count, sqlite3_value **args) {
	sqlite3_value *value = args[0];
	int type = sqlite3_value_type(value), wanted = sqlite3_value_int(args[2]), class = NUMBER;
	tally *t = &chief_tallies[(unsigned)sqlite3_value_int(args[1]) % MAX_GUARDS];
	if (type == SQLITE_TEXT && wanted & NUMBER) type = sqlite3_value_numeric_type(value);
	if (type == SQLITE_NULL) return;
	if (type > SQLITE_FLOAT) {
		const char *text = (const char *)sqlite3_value_text(value);
		if (!text || (!*text && wanted)) return;
		if (!(class = calendar_class(text))) class = text_class(text, t);
	} else if (wanted & INSTANT && sqlite3_value_double(value) > 2.3e6 && sqlite3_value_double(value) < 2.6e6) {
		class = INSTANT; // A Julian day of these centuries.
	}
	int passes = !wanted || class & wanted;
	if (!wanted || !passes) {
		int is_telling = class == FIGURE ? !(t->classes & FIGURE) : !*t->example && (wanted || class != NUMBER);
		const char *text = is_telling ? (const char *)sqlite3_value_text(value) : 0;
		if (text) strncpy(t->example, text, sizeof t->example - 1);
		t->classes |= class;
	}
	if (!passes) {
		t->stopped++;
		return;
	}
	t->passed++;
	sqlite3_result_value(context, value);
}
