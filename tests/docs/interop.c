/* The C sample of docs/interop.md. */

#include <numcore/numcore.h>
#include <stdio.h>

int main(void) {
#include "interop-3.inc"
  return host[0] == 5 && host[1] == 7 && host[2] == 9 ? 0 : 1;
}
