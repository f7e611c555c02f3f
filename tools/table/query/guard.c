// guard(value, id, wanted) gives the value if it is of a wanted class, and otherwise NULL. It keeps a
// tally either way. If no class is wanted, the value is only being ranked, and always passes.

#include <string.h>
#include <strings.h>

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

static int is_one_of(const char *text, const char *const *words) {
	while (*words && strcasecmp(text, *words)) words++;
	return *words != 0;
}

// is_modifier knows what date functions take after the date. For anything else they give NULL.
static int is_modifier(const char *text) {
	static const char *const phrases[] = {"start of day", "start of month", "start of year", "unixepoch", "julianday", "auto",
	                                      "localtime", "utc", "subsec", "subsecond", "ceiling", "floor", 0};
	static const char *const units[] = {"second", "seconds", "minute", "minutes", "hour", "hours", "day", "days", "month", "months", "year", "years", 0};
	if (!strncasecmp(text, "weekday ", 8)) return text[8] >= '0' && text[8] <= '6' && (!text[9] || !strcmp(text + 9, ".0"));
	const char *number = text + (*text == '+' || *text == '-'), *rest = number + strspn(number, "0123456789");
	if (is_one_of(text, phrases) || is_clock(number) || (number > text && after(number, "0000-00-00"))) return 1;
	if (rest == number) return 0;
	if (*rest == '.') rest += 1 + strspn(rest + 1, "0123456789");
	return *rest == ' ' && is_one_of(rest + strspn(rest, " "), units);
}

// names_period spots "March", "Mar-24" and "Q1 2024".
static int names_period(const char *text) {
	static const char *months[] = {"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"};
	size_t letters = strcspn(text, "0123456789 -/.'");
	for (int i = 0; i < 12 && letters >= 3; i++)
		if (!strncasecmp(months[i], text, letters)) return 1;
	return letters == 1 && (after(text + 1, "0 00") || after(text + 1, "0-0000"));
}

// leads_with_number spots text of which a CAST takes a whole figure, as of "5 - Great" and "09:30", but not of "1,200" or "3k".
static int leads_with_number(const char *text) {
	const char *rest = text + strspn(text, "0123456789");
	return rest > text && *rest && strchr(" -:=)", *rest) && !after(rest, " 0");
}

// text_class tells text that a person would rank by its figure, such as "AED 850" or "5 Mar", from words, from
// ids such as AB-1, and from what starts with a year. Bare digits rank rightly as text while all have the same length.
static int text_class(const char *text, tally *t) {
	if (names_period(text)) return FIGURE;
	const char *digit = text;
	while (*digit && !is_digit(*digit)) digit++;
	if (!*digit || (after(text, "2000") && text[1] == '0' && text[4] && strchr("-/ Q", text[4]))) return WORD;
	if (digit > text) return text[0] >= 'A' && text[0] <= 'z' && digit[-1] != ' ' && digit[-1] != '$' ? WORD : FIGURE;
	while (is_digit(*digit)) digit++;
	if (*digit) return FIGURE;
	int before = t->digits;
	t->digits = digit - text;
	if (before == 0 || before == t->digits) return WORD;
	t->figures = t->passed; // Those before it were figures too.
	return FIGURE;
}

// note keeps a value's class and, if it is the most telling so far, its text.
static void note(tally *t, int class, const char *text) {
	if (text && (!*t->example || (class == FIGURE && !(t->classes & FIGURE)))) strncpy(t->example, text, sizeof t->example - 1);
	t->figures += class == FIGURE;
	t->classes |= class;
}

static int class_of(const char *text, tally *t) {
	int class = calendar_class(text);
	return class ? class : text_class(text, t);
}

void chief_rank(tally *t, const char *text) {
	note(t, class_of(text, t), text);
	t->passed++;
}

void chief_guard(sqlite3_context *context, int count, sqlite3_value **args) {
	sqlite3_value *value = args[0];
	int type = sqlite3_value_type(value), wanted = sqlite3_value_int(args[2]), class = NUMBER;
	tally *t = &chief_tallies[(unsigned)sqlite3_value_int(args[1]) % MAX_GUARDS];
	if (type == SQLITE_TEXT && wanted & NUMBER) type = sqlite3_value_numeric_type(value);
	if (type == SQLITE_NULL) return;
	const char *text = 0;
	if (type > SQLITE_FLOAT) {
		if (!(text = (const char *)sqlite3_value_text(value)) || (!*text && wanted & NUMBER)) return;
		if (wanted == MODIFIER && is_modifier(text)) class = MODIFIER;
		else class = !*text && wanted ? wanted : wanted & LEADING && leads_with_number(text) ? LEADING : class_of(text, t);
	} else if (wanted & INSTANT && sqlite3_value_double(value) > 2.3e6 && sqlite3_value_double(value) < 2.6e6) {
		class = INSTANT; // A Julian day of these centuries.
	}
	if (wanted && !(class & wanted)) {
		note(t, class, (const char *)sqlite3_value_text(value));
		t->stopped++;
		return;
	}
	if (!wanted || class == LEADING) note(t, class, text);
	t->passed++;
	sqlite3_result_value(context, value);
}
