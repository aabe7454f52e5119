// The samples of docs/distributed.md, one after another.

#include <iostream>
#include <numcore/distributed.hpp>
#include <numcore/numcore.hpp>

namespace nc = numcore;

int main() {  // NOLINT(bugprone-exception-escape): that fails the test, with its message
#include "distributed-1.inc"
#include "distributed-2.inc"
}
