// Putting a tile in the stable order of one digit, in shared memory. Its bandwidth there bounds this.
//
// Each team holds a stretch of the tile, and has a cell for each digit: a count in the high half, and a bit for each
// thread in the low half. One atomic addition thus counts an element and tells the others of the team who has the same
// digit, which needs no subgroup operation, and so no subgroup size.

#include "dialect/atomics.h"
#include "portable/keys.h"
#include "portable/prefix.h"

// Workgroups spend much of their time at barriers, so a multiprocessor needs several. More would spill registers.
#define RESIDENT 3

// A word of each element that a thread holds.
struct Words {
  u32 at[TILE_ITEMS];
};

// The teams' counts, and then the words that change places. The gaps keep neighbouring teams in different banks.
SHARED u32 cells[TILE_SIZE + TILE_SIZE / TEAM];
FUNCTION u32 cell_of(u32 slot) { return slot + slot / u32(DIGITS) * u32(TEAM); }

// Where in the tile a thread's element is, and how many it has of a tile of `count`.
FUNCTION u32 slot_of(i32 item) {
  return local_id / u32(TEAM) * u32(TEAM * TILE_ITEMS) + local_id % u32(TEAM) + u32(item * TEAM);
}
FUNCTION i32 items_held(u32 count) {
  return count > slot_of(0) ? i32((count - slot_of(0) + u32(TEAM - 1)) / u32(TEAM)) : 0;
}

// A team that has any elements works on all its slots, which saves a test for each. The empty ones must sort last.
FUNCTION bool team_takes_part(u32 count) { return local_id / u32(TEAM) * u32(TEAM * TILE_ITEMS) < count; }

// Replaces each digit by its element's slot in the new order. Returns the first slot of the digit `local_id`.
FUNCTION u32 place_by_digit(INOUT(Words) words, bool takes_part) {
  const u32 lane = local_id % u32(TEAM);
  const u32 own_cells = local_id / u32(TEAM) * u32(DIGITS + TEAM);
  UNROLL
  for (i32 i = 0; i < DIGITS / TEAM; ++i) cells[own_cells + lane + u32(i * TEAM)] = 0u;
  team_barrier();

  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) {
    const u32 cell = own_cells + words.at[i];
    if (takes_part) add_to_shared(cells[cell], 0x10000u | (1u << lane));
    team_barrier();
    const u32 seen = cells[cell];
    team_barrier();
    const u32 not_before = (seen & 0xFFFFu) >> lane;
    if (not_before == 1u) cells[cell] = seen & 0xFFFF0000u;
    team_barrier();
    words.at[i] = (cell << 16) | (((seen >> 16) - count_ones(not_before)) & 0xFFFFu);
  }
  barrier();

  u32 count = 0u;
  UNROLL
  for (i32 team = 0; team < INDEXING_THREADS / TEAM; ++team) count += cells[u32(team * (DIGITS + TEAM)) + local_id];
  u32 all_digits;
  const u32 start = sum_before(count >> 16, all_digits);
  u32 next = start;
  UNROLL
  for (i32 team = 0; team < INDEXING_THREADS / TEAM; ++team) {
    const u32 cell = u32(team * (DIGITS + TEAM)) + local_id;
    const u32 in_team = cells[cell] >> 16;
    cells[cell] = next;
    next += in_team;
  }
  barrier();
  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) words.at[i] = cells[words.at[i] >> 16] + (words.at[i] & 0xFFFFu);
  barrier();
  return start;
}

// Sends each word to its place, and takes those that arrive in this thread's slots.
FUNCTION void exchange(INOUT(Words) words, Words places, bool takes_part) {
  if (takes_part) {
    UNROLL
    for (i32 i = 0; i < TILE_ITEMS; ++i) cells[cell_of(places.at[i])] = words.at[i];
  }
  barrier();
  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) words.at[i] = cells[cell_of(slot_of(0)) + u32(i * TEAM)];
  barrier();
}

// Keys or elements, as the words that `exchange` moves.
struct Keys {
  Words low;
#if KEY_BYTES == 8
  Words high;
#endif
};

#if KEY_BYTES == 8
#define KEY_AT(keys, i) (u64(keys.low.at[i]) | (u64(keys.high.at[i]) << 32))
#define SET_KEY(keys, i, key) (keys.low.at[i] = u32(key), keys.high.at[i] = u32((key) >> 32))
#define EXCHANGE_KEYS(keys, places, takes_part) \
  (exchange(keys.low, places, takes_part), exchange(keys.high, places, takes_part))
#else
#define KEY_AT(keys, i) keys.low.at[i]
#define SET_KEY(keys, i, key) keys.low.at[i] = key
#define EXCHANGE_KEYS(keys, places, takes_part) exchange(keys.low, places, takes_part)
#endif

// This thread's part of the tile at `address`, and zeros after it.
FUNCTION Keys load_tile(u64 address, i32 bytes, i32 held) {
  Keys elements;
  const u64 first = address + u64(slot_of(0) * u32(bytes));
  UNROLL
  for (i32 i = 0; i < TILE_ITEMS; ++i) {
    KEY bits = KEY(0);
    if (i < held) bits = load_word(first + u64(i * TEAM * bytes), bytes);
    SET_KEY(elements, i, bits);
  }
  return elements;
}
