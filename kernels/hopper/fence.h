// Orders a thread's own accesses to shared memory before those of the copy engine and the tensor cores.
FUNCTION void fence_for_engines() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
