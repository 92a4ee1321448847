//! The Gangway runtime.
