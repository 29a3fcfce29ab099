//! Renders results for their readers.
