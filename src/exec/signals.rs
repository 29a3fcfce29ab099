use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

const ENDING_SIGNALS: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];

/// A handler cannot be taken out again, so between runs it does what the default would.
static ENDS_PROCESS: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let flag = Arc::new(AtomicBool::new(true));
    for signal in ENDING_SIGNALS {
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&flag));
    }
    flag
});

/// Runs `work` while INT, TERM and HUP go to `on_signal` instead of ending the process.
pub fn catching_signals<T>(
    on_signal: impl Fn(u8) + Send + 'static,
    work: impl FnOnce() -> T,
) -> io::Result<T> {
    let mut signals = Signals::new(ENDING_SIGNALS)?;
    let listener = signals.handle();
    std::thread::Builder::new().spawn(move || {
        signals.forever().filter_map(|signal| signal.try_into().ok()).for_each(on_signal);
    })?;
    ENDS_PROCESS.store(false, Ordering::SeqCst);
    let result = work();
    ENDS_PROCESS.store(true, Ordering::SeqCst);
    listener.close();
    Ok(result)
}
