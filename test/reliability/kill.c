/* Usage: kill JOURNAL_MODE STORAGE SEED KILLS
 *
 * Sends SIGKILL to a writer at a random moment, recovers, and goes on with the same database.
 * Prints the numbers of kills and of transactions. */
#include "intercept.h"
#include "ledger.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define DATABASE "kill.db"
#define LONGEST_WAIT_US 4000

static _Atomic int64_t *acknowledged;

/* Ends by itself if the test does. */
__attribute__((noreturn)) static void write_until_killed(const char *journal_mode, ledger l,
                                                         pid_t parent, int started) {
  sqlite3 *db = open_database(DATABASE);
  run_sql(db, "PRAGMA journal_mode = %s; PRAGMA wal_autocheckpoint = 50", journal_mode);
  for (uint64_t quiet = random_below(&l.random, 8); getppid() == parent; quiet--) {
    if (quiet == 0) close(started);
    *acknowledged = ledger_commit(db, &l, ledger_random_action(&l));
  }
  _exit(1);
}

static void kill_a_writer(const char *journal_mode, ledger *l) {
  int started[2];
  REQUIRE(pipe(started) == 0);
  ledger writers = {l->storage, random_below(&l->random, UINT32_MAX)};
  pid_t parent = getpid();
  pid_t writer = fork();
  REQUIRE(writer >= 0);
  if (writer == 0) write_until_killed(journal_mode, writers, parent, started[1]);
  close(started[1]);
  char nothing;
  REQUIRE(read(started[0], &nothing, 1) == 0);
  close(started[0]);
  usleep((useconds_t)random_below(&l->random, LONGEST_WAIT_US));
  int status;
  REQUIRE(kill(writer, SIGKILL) == 0 && waitpid(writer, &status, 0) == writer);
  REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 5);
  ledger l = {argv[2], strtoull(argv[3], NULL, 10)};
  long kills = strtol(argv[4], NULL, 10);
  acknowledged =
      mmap(NULL, sizeof *acknowledged, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
  REQUIRE(acknowledged != MAP_FAILED);
  /* Syncs are skipped, or nearly every signal would land in one. */
  intercept_fail((call_fault){0});
  ledger_create(DATABASE, argv[1]);
  for (long done = 1; done <= kills; done++) {
    set_situation("kill %ld", done);
    kill_a_writer(argv[1], &l);
    *acknowledged = ledger_recover(DATABASE, &l, *acknowledged, *acknowledged + 1);
  }
  printf("%ld %" PRId64 "\n", kills, (int64_t)*acknowledged);
  return 0;
}
