//! The allocator of both programs.

// The learner makes and drops many tensors a step, which the system allocator hands back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
