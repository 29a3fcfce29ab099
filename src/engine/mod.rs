//! Plans, schedules and judges checks.
