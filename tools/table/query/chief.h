// What Go and C share. The parts in C are those that run for every cell, which is too often to cross between the two.

#include "sqlite.h"

// connection.c
extern sqlite3 *chief_connection;
int chief_prepare_connections(void);

// fold.c. Go fills the table with the lower case of each character, and ' ' for each kind of space.
extern uint16_t chief_folded[0x10000];
int chief_fold(void *, int, const void *, int, const void *);

// guard.c. A value is of one class or several.
enum { NUMBER = 1, DATE = 2, PERIOD = 4, CLOCK = 8, INSTANT = 16, FIGURE = 32, WORD = 64, LEADING = 128, MODIFIER = 256 };
enum { MAX_GUARDS = 2000 };

// tally is what one guard has met.
typedef struct {
	int64_t passed, stopped, figures;
	int classes; // of the values that it stopped or, if it stops none, of all
	int digits;  // the length of the last text that was all digits
	char example[200];
} tally;

extern tally chief_tallies[MAX_GUARDS];
sqlite3_function chief_guard;
void chief_rank(tally *, const char *text);

// load.c. Text is given by its length, and follows the text before it.
typedef struct {
	int64_t kind, integer;
	double real;
} cell;

int chief_insert(const char *sql, int length, const cell *cells, int count, const char *text);
