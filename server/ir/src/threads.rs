//! Work on two threads at once.

/// The thread stack that reading, checking and generating need at the limits. Only the part in use takes memory.
pub const STACK_BYTES: usize = 512 << 20;

/// Runs `aside` on a thread of its own while `here` runs, or after it if no thread can be started.
pub fn join<A, B: Send>(here: impl FnOnce() -> A, mut aside: impl FnMut() -> B + Send) -> (A, B) {
    let (first, second) = std::thread::scope(|threads| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(threads, &mut aside);
        (here(), thread.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
    });
    (first, second.unwrap_or_else(|_| aside()))
}
