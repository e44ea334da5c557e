#include "packer.h"

#include "options.h"

#include <signal.h>

/* Compresses the next waiting part, or waits for something to change. The mutex is held. */
static void work_or_wait(hb_packer *packer, hb_codec *codec) {
  if (packer->claimed == packer->submitted) {
    pthread_cond_wait(&packer->changed, &packer->mutex);
    return;
  }
  hb_packer_slot *slot = &packer->slots[packer->claimed++ % HB_PACKER_SLOTS];
  pthread_mutex_unlock(&packer->mutex);
  slot->rc = hb_compress(codec, HB_COMPRESSION_ZSTD, slot->raw, &slot->packed);
  pthread_mutex_lock(&packer->mutex);
  slot->done = true;
  pthread_cond_broadcast(&packer->changed);
}

static void *help(void *argument) {
  hb_packer *packer = argument;
  hb_codec codec = {0};
  pthread_mutex_lock(&packer->mutex);
  while (!packer->stopping)
    work_or_wait(packer, &codec);
  pthread_mutex_unlock(&packer->mutex);
  hb_codec_free(&codec);
  return NULL;
}

void hb_packer_start(hb_packer *packer, bool with_helper) {
  *packer = (hb_packer){.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
  if (!with_helper) return;
  /* The host's signals must not be handled on our thread. */
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  packer->has_helper = pthread_create(&packer->helper, NULL, help, packer) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

void hb_packer_stop(hb_packer *packer) {
  pthread_mutex_lock(&packer->mutex);
  packer->stopping = true;
  pthread_cond_broadcast(&packer->changed);
  pthread_mutex_unlock(&packer->mutex);
  if (packer->has_helper) pthread_join(packer->helper, NULL);
  pthread_cond_destroy(&packer->changed);
  pthread_mutex_destroy(&packer->mutex);
  hb_codec_free(&packer->codec);
  for (size_t i = 0; i < HB_PACKER_SLOTS; i++) {
    hb_buffer_free(&packer->slots[i].scratch);
    hb_buffer_free(&packer->slots[i].packed);
  }
}

hb_packer_slot *hb_packer_free_slot(hb_packer *packer) {
  if (packer->submitted - packer->collected == HB_PACKER_SLOTS) return NULL;
  return &packer->slots[packer->submitted % HB_PACKER_SLOTS];
}

int hb_packer_submit(hb_packer *packer) {
  hb_packer_slot *slot = &packer->slots[packer->submitted % HB_PACKER_SLOTS];
  slot->packed.size = 0;
  HB_TRY(hb_buffer_reserve(&slot->packed, hb_compress_bound(slot->raw.size)));
  pthread_mutex_lock(&packer->mutex);
  slot->done = false;
  packer->submitted++;
  pthread_cond_broadcast(&packer->changed);
  pthread_mutex_unlock(&packer->mutex);
  return SQLITE_OK;
}

size_t hb_packer_withdraw(hb_packer *packer) {
  pthread_mutex_lock(&packer->mutex);
  packer->submitted = packer->claimed;
  pthread_mutex_unlock(&packer->mutex);
  return packer->submitted - packer->collected;
}

int hb_packer_collect(hb_packer *packer, hb_slice *packed) {
  hb_packer_slot *slot = &packer->slots[packer->collected++ % HB_PACKER_SLOTS];
  pthread_mutex_lock(&packer->mutex);
  while (!slot->done)
    work_or_wait(packer, &packer->codec);
  pthread_mutex_unlock(&packer->mutex);
  *packed = hb_buffer_slice(&slot->packed);
  return slot->rc;
}
