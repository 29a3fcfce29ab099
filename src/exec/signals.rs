use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

const ENDING_SIGNALS: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];

/// Longer than it takes to end every check and all that it left running.
const PATIENCE: Duration = Duration::from_secs(8);

/// A handler cannot be taken out again, so between runs it does what the default would.
static ENDS_PROCESS: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let flag = Arc::new(AtomicBool::new(true));
    for signal in ENDING_SIGNALS {
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&flag));
    }
    flag
});

/// Runs `work` while INT, TERM and HUP go to `on_signal` instead of ending the process.
///
/// If `work` is stuck and outlasts a signal by [`PATIENCE`], the signal ends the process after all.
pub fn catching_signals<T>(
    on_signal: impl Fn(u8) + Send + 'static,
    work: impl FnOnce() -> T,
) -> io::Result<T> {
    let mut signals = Signals::new(ENDING_SIGNALS)?;
    let listener = signals.handle();
    thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            on_signal(signal.try_into().unwrap_or(u8::MAX));
            thread::spawn(move || {
                thread::sleep(PATIENCE);
                emulate_default_handler(signal)
            });
        }
    })?;
    ENDS_PROCESS.store(false, Ordering::SeqCst);
    let result = work();
    ENDS_PROCESS.store(true, Ordering::SeqCst);
    listener.close();
    Ok(result)
}
