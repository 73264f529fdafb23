// Runs SQL on an SQLite database, and prints the rows: database FILE SQL

#include <sqlite3.h>
#include <stdio.h>

static int
printRow(void *unused, int count, char **values, char **names)
{
    for (int i = 0; i < count; ++i) {
        printf("%s%c", values[i] ? values[i] : "", i + 1 < count ? '|' : '\n');
    }
    return 0;
}

int
main(int count, char **words)
{
    sqlite3 *database = NULL;
    if (count != 3 || sqlite3_open(words[1], &database) != SQLITE_OK ||
        sqlite3_exec(database, words[2], printRow, NULL, NULL) != SQLITE_OK) {
        fprintf(stderr, "%s\n", sqlite3_errmsg(database));
        return 1;
    }
    return sqlite3_close(database);
}
