use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

const SECOND: i64 = 1_000_000_000;

/// Nanoseconds since 1970, comparable with the change times of files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Time(i64);

impl Time {
    pub fn new(seconds: i64, nanos: i64) -> Self {
        Self(seconds.saturating_mul(SECOND).saturating_add(nanos))
    }

    /// No file that has changed so far bears a later time.
    pub fn now() -> Self {
        Self::read(ClockId::Realtime)
    }

    /// No file that changes from now on will bear an earlier time. Linux stamps files by a clock
    /// that lags a few milliseconds.
    pub fn floor() -> Self {
        #[cfg(target_os = "linux")]
        let clock = ClockId::RealtimeCoarse;
        #[cfg(not(target_os = "linux"))]
        let clock = ClockId::Realtime;
        Self::read(clock)
    }

    /// Like [`Self::floor`], but exact where the kernel allows, by touching a file of our own.
    ///
    /// Since 6.13, Linux gives an exact time to a file that is looked at between two changes, and
    /// no earlier one to any file after that.
    pub fn exact_floor(own: &File) -> Self {
        let touch = || own.set_modified(SystemTime::now()).and_then(|()| own.metadata());
        let stamped =
            touch().and_then(|_| touch()).map(|it| Self::new(it.ctime(), it.ctime_nsec()));
        stamped.unwrap_or_default().min(Self::now()).max(Self::floor())
    }

    fn read(clock: ClockId) -> Self {
        let time = clock_gettime(clock);
        Self::new(time.tv_sec, time.tv_nsec)
    }

    /// The latest moment that a file's time may stand for: some file systems round to two seconds.
    #[must_use]
    pub fn at_latest(self) -> Self {
        if self.0 % SECOND == 0 { self.plus(Duration::from_secs(2)) } else { self }
    }

    #[must_use]
    pub fn plus(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span.as_nanos().try_into().unwrap_or(i64::MAX)))
    }

    #[must_use]
    pub fn minus(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(span.as_nanos().try_into().unwrap_or(i64::MAX)))
    }

    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    pub fn seconds(self) -> i64 {
        self.0 / SECOND
    }
}

impl From<Time> for SystemTime {
    fn from(time: Time) -> Self {
        Self::UNIX_EPOCH + time.since(Time::default())
    }
}
