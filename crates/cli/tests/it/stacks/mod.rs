//! The further toolchains and source-control programs, which `scripts/test --all` installs.

mod beam;
mod browsers;
mod bun;
mod cmake;
mod deno;
pub(crate) mod dotnet;
mod gradle;
mod haskell;
mod java;
mod maven;
mod page;
mod phpunit;
mod rspec;
mod source_control;
mod story;
