//! The further toolchains and source-control programs, which `scripts/test --all` installs.

mod phpunit;
mod rspec;
mod story;
