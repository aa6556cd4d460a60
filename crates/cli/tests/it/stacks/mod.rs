//! The further toolchains and source-control programs, which `scripts/test --all` installs.

mod story;
