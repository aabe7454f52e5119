// An operand lies in shared memory as rows of 8 chunks of 16 bytes. Each row permutes its chunks differently, so that
// any 8 rows have a given chunk in different banks. Hopper's copy engine and tensor cores know the same order.
FUNCTION u32 chunk_offset(u32 row, u32 chunk) { return row * 128 + ((chunk ^ row) & 7) * 16; }
