//! What `verify gen claude` puts into a project.
