/* Settings of the whole process. */
#ifndef HB_SETTINGS_H
#define HB_SETTINGS_H

#include "base.h"

typedef enum { HB_CACHE_SIZE, HB_MMAP, HB_BLOOM_ENABLED } hb_setting;

extern _Atomic int64_t hb_settings[];

/* Guards what connections share: open segments and the block cache. Safe across fork. */
void hb_process_lock(void);
void hb_process_unlock(void);

#endif
