#include "chief.h"

// chief_connection is the last one opened. A process has only one.
sqlite3 *chief_connection;

static int prepare(sqlite3 *db, char **error, const void *api) {
	chief_connection = db;
	// Otherwise a misspelt "name" is taken for text, and gives a wrong result instead of an error.
	return sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, (int *)0) ||
	       sqlite3_db_config(db, SQLITE_DBCONFIG_FP_DIGITS, 15, (int *)0) || // As text, 0.1 + 0.2 is then 0.3.
	       sqlite3_create_collation(db, "FOLD", SQLITE_UTF8, 0, chief_fold) ||
	       sqlite3_create_function(db, "guard", 3, SQLITE_UTF8 | SQLITE_DETERMINISTIC, 0, chief_guard, 0, 0);
}

int chief_prepare_connections(void) { return sqlite3_auto_extension((void (*)(void))prepare); }
