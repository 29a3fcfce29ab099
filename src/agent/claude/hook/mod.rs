//! Serves the hooks: a payload in, an answer out.
