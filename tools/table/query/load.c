#include "chief.h"

// chief_insert runs an INSERT as often as it takes to use up the cells, and returns SQLite's status.
int chief_insert(const char *sql, int length, const cell *cells, int count, const char *text) {
	sqlite3_stmt *insert;
	int status = sqlite3_prepare_v2(chief_connection, sql, length, &insert, 0);
	for (const cell *c = cells; status == 0 && c < cells + count;) {
		for (int i = 1, n = sqlite3_bind_parameter_count(insert); i <= n && status == 0; i++, c++) {
			switch (c->kind) {
			case SQLITE_INTEGER: status = sqlite3_bind_int64(insert, i, c->integer); break;
			case SQLITE_FLOAT: status = sqlite3_bind_double(insert, i, c->real); break;
			case SQLITE_TEXT: status = sqlite3_bind_text(insert, i, text, c->integer, 0), text += c->integer; break;
			default: status = sqlite3_bind_null(insert, i);
			}
		}
		if (status == 0) sqlite3_step(insert), status = sqlite3_reset(insert);
	}
	sqlite3_finalize(insert);
	return status;
}
