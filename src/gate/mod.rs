//! Follows turns in a worktree, and judges them.
