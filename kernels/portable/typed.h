// The conversions of one of a kernel's several compute types, under the names that TYPED gives them.

#define from_signed TYPED(from_signed)
#define decode_part TYPED(decode_part)
#define encode_part TYPED(encode_part)
#define to_value TYPED(to_value)
#define decode TYPED(decode)
#define encode TYPED(encode)

#include "portable/conversions.h"

#undef from_signed
#undef decode_part
#undef encode_part
#undef to_value
#undef decode
#undef encode
#undef T
#undef PART
#undef T_IS_INTEGER
#undef T_IS_COMPLEX
#undef COMPUTE
#undef TYPED
