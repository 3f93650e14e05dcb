//! Threads with enough stack for the deepest graph.

/// The thread stack that reading, checking and generating need at the limits. Only the part in use takes memory.
pub const STACK_BYTES: usize = 512 << 20;

pub fn builder() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(STACK_BYTES)
}

/// Runs `aside` on a thread of its own while `here` runs, or after it if no thread can be started.
pub fn join<A, B: Send>(here: impl FnOnce() -> A, mut aside: impl FnMut() -> B + Send) -> (A, B) {
    let (first, second) = std::thread::scope(|threads| {
        let thread = builder().spawn_scoped(threads, &mut aside);
        (here(), thread.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
    });
    (first, second.unwrap_or_else(|_| aside()))
}
