//! Snapshots of the project, and the only place that calls git.
