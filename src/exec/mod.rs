//! Runs one command, on the host or in a container.
