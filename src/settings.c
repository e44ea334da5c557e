#include "settings.h"

#include <pthread.h>

_Atomic int64_t hb_settings[] = {[HB_CACHE_SIZE] = 64 << 20, [HB_MMAP] = 1, [HB_BLOOM_ENABLED] = 1};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void hb_process_lock(void) {
  pthread_mutex_lock(&mutex);
}

void hb_process_unlock(void) {
  pthread_mutex_unlock(&mutex);
}

/* A child must not inherit the lock from a thread that it does not have. */
__attribute__((constructor)) static void guard_fork(void) {
  pthread_atfork(hb_process_lock, hb_process_unlock, hb_process_unlock);
}
